// The commands that run code from outside the library.

import pLimit from 'p-limit';
import type { ArgsOf } from '../../actions/commands.ts';
import type { ActionDefinition } from '../../actions/define.ts';
import { type ActionResult, type AnyAction, failed } from '../../core/action.ts';
import { causeOf, messageOf, TabwrightError } from '../../core/errors.ts';
import { mapStrings } from '../../core/placeholders.ts';
import { clip } from '../../core/text.ts';
import type { CommandOutcome, Handler, Operation } from '../operation.ts';

const LONGEST_SHOWN = 4_000;

/** A run is plain JSON, so what is returned goes through JSON too. */
function outcomeOf(name: string, returned: unknown, { session }: Operation): CommandOutcome {
  const json = JSON.stringify(returned);
  if (json === undefined) return { message: `Ran ${name}.` };
  const data = mapStrings(JSON.parse(json), session.redactor.clean);
  return { message: `${name} returned ${clip(JSON.stringify(data), LONGEST_SHOWN)}`, data };
}

export function custom(definition: ActionDefinition): Handler<Record<string, unknown>> {
  return {
    async run(args, operation) {
      const { tab, signal, session } = operation;
      const { clean } = session.redactor;
      const inner = new InnerActions(operation.context.execute);
      await operation.begin({ compare: true });
      let returned: unknown;
      try {
        returned = await definition.run(args, { page: tab.page, execute: inner.execute, signal });
      } catch (cause) {
        if (!inner.waiting)
          throw new TabwrightError('action', `${definition.name} failed: ${clean(messageOf(cause))}`, { cause });
      } finally {
        inner.end();
      }
      // It is paused if an inner action is, whatever it made of that.
      if (inner.waiting) return { message: inner.waiting.message, pending: inner.waiting.pending, changed: false };
      await operation.settle(0);
      const outcome =
        typeof returned === 'string' ? { message: clean(returned) } : outcomeOf(definition.name, returned, operation);
      const { error } = inner.last ?? {};
      if (!error) return { ...outcome, changed: false };
      const kind = error.kind === 'policy' ? 'policy' : 'action';
      throw new TabwrightError(
        kind,
        `${definition.name} failed at its last action: ${error.message} It said: ${outcome.message}`,
      );
    },
  };
}

/**
 * The actions that a custom action asks for. They are done one at a time, and none is done once one waits for a person,
 * or after a failure that the code has not looked at: "Save" must not follow a field that could not be filled.
 */
class InnerActions {
  last: ActionResult | undefined;
  readonly #inTurn = pLimit(1);
  #ended = false;
  #hasUnseenFailure = false;

  constructor(private readonly perform: (action: AnyAction) => Promise<ActionResult>) {}

  readonly execute = (action: AnyAction): Promise<ActionResult> =>
    this.#inTurn(() => this.waiting ?? this.#next(action));

  get waiting(): ActionResult | undefined {
    return this.last?.pending && this.last;
  }

  end(): void {
    this.#ended = true;
  }

  async #next(action: AnyAction): Promise<ActionResult> {
    if (this.#ended)
      return failed({ kind: 'invalid', message: 'The action that asked for this has ended; await each execute.' });
    if (!this.last || !this.#hasUnseenFailure) this.last = await this.perform(action);
    this.#hasUnseenFailure = !this.last.ok;
    if (this.last.ok) return this.last;
    return new Proxy(this.last, {
      get: (result, key) => {
        // Awaiting it asks for `then`.
        if (key !== 'then' && result === this.last) this.#hasUnseenFailure = false;
        return Reflect.get(result, key);
      },
    });
  }
}

export const evaluate: Handler<ArgsOf<'evaluate'>> = {
  async run({ code }, operation) {
    const { tab, session } = operation;
    await operation.begin({ compare: true });
    operation.input.landed = true;
    const returned = await tab.guard(tab.page.evaluate(code), Number.POSITIVE_INFINITY).catch((cause) => {
      if (tab.dialog) return undefined;
      throw cause instanceof TabwrightError
        ? cause
        : new TabwrightError('script', session.redactor.clean(causeOf(cause)), { cause });
    });
    await operation.settle();
    return { ...outcomeOf('evaluate', returned, operation), changed: false };
  },
};

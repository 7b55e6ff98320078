// The commands that run code from outside the library.
import type { ArgsOf } from '../../actions/commands.ts';
import type { ActionDefinition } from '../../actions/define.ts';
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
    findsTarget: true,
    async run(args, operation) {
      const { tab, signal, execute, session } = operation;
      await operation.begin({ compare: true });
      let returned: unknown;
      try {
        returned = await definition.run(args, { page: tab.page, execute, signal });
      } catch (cause) {
        throw new TabwrightError('action', `${definition.name} failed: ${session.redactor.clean(messageOf(cause))}`, {
          cause,
        });
      }
      await operation.settle(0);
      const outcome =
        typeof returned === 'string'
          ? { message: session.redactor.clean(returned) }
          : outcomeOf(definition.name, returned, operation);
      return { ...outcome, changed: false };
    },
  };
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

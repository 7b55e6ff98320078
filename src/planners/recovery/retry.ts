// The remedies that need no model: doing a failed action again, when it is certain that it never landed.
import type { ActionResult, AnyAction, Variables } from '../../core/action.ts';
import type { Observation, PageElement } from '../../core/observation.ts';
import { fill } from '../../core/placeholders.ts';
import type { Step } from '../../core/step.ts';
import { fold } from '../../core/text.ts';
import { findAgain } from '../../perception/element-identity.ts';

const APPEAR_MS = 5_000;
const CLEAR_MS = 1_500;

/** No connection was made, so no server saw the request. */
const NEVER_SENT = /^net::ERR_(CONNECTION_(REFUSED|TIMED_OUT)|NETWORK_CHANGED|INTERNET_DISCONNECTED)\b/;

/** A failed action that is safe to do again, with the rest of its decision. */
export class Retry {
  private constructor(
    private readonly actions: [AnyAction, ...AnyAction[]],
    private readonly result: ActionResult,
    private readonly before: Observation,
    private readonly variables: Variables | undefined,
  ) {}

  static of({ decision, results, observation, rolledBack }: Step, variables?: Variables): Retry | undefined {
    const [action, ...rest] = decision.actions.slice(results.length - 1);
    const result = results.at(-1);
    // A replayed action must be verified again, which is the replay's business.
    if (!action || !result || decision.source || rolledBack || result.submitted || result.script) return undefined;
    const neverLanded =
      action.command === 'navigate'
        ? NEVER_SENT.test(result.details?.networkError ?? '')
        : action.target && !result.pageChanged && /^(not_found|covered|disabled)$/.test(result.error?.kind ?? '');
    return neverLanded ? new Retry([action, ...rest], result, observation, variables) : undefined;
  }

  /** The same actions again, if what stood in their way has gone since. */
  atOnce(now: Observation): AnyAction[] | undefined {
    if (now.url !== this.before.url) return undefined;
    const { found } = findAgain((element) => this.#isTarget(element), now.elements);
    const ready = found && !found.states?.some((state) => /^(covered|disabled)$/.test(state));
    // One that was listed all along was not found for some other reason.
    const isNews = this.result.element || !this.before.elements.some((element) => this.#isTarget(element));
    return ready && isNews ? this.actions : undefined;
  }

  /** A wait and then the same actions, if the page looks busy or waiting is known to help here. */
  afterWaiting(now: Observation, helps: boolean): AnyAction[] | undefined {
    const [{ command, target }] = this.actions;
    if (command !== 'navigate' && (now.url !== this.before.url || !(helps || now.busy))) return undefined;
    const wait = target && !this.result.element ? { target, ms: APPEAR_MS } : { ms: CLEAR_MS };
    return [{ command: 'wait', ...wait }, ...this.actions];
  }

  /** An element that was found keeps its id through a redraw. One that never was is known only by its name. */
  #isTarget({ id, name }: PageElement): boolean {
    const { element, error } = this.result;
    if (element) return error?.kind !== 'not_found' && id === element.id;
    const [{ target = '' }] = this.actions;
    const wanted = typeof target === 'string' ? target : 'name' in target ? target.name : undefined;
    return wanted !== undefined && fold(name) === fold(fill(wanted, this.variables));
  }
}

import type { Action, ActionResult } from '../core/action.ts';
import { ignore } from '../core/deadline.ts';
import { failed } from './perform-action.ts';

/** The actions that a custom action asks for. They are done one at a time, and none is done once one waits for a person. */
export class InnerActions {
  #queue: Promise<unknown> = Promise.resolve();
  #waiting: ActionResult | undefined;
  #over = false;

  constructor(private readonly perform: (action: Action) => Promise<ActionResult>) {}

  readonly execute = (action: Action): Promise<ActionResult> => {
    const result = this.#queue.then(() => this.#waiting ?? this.#next(action));
    this.#queue = result.catch(ignore);
    return result;
  };

  /** The outer action's result: paused, if an inner one is, whatever the outer made of that. */
  conclude(outer: ActionResult): ActionResult {
    this.#over = true;
    if (!this.#waiting) return outer;
    const { message, error, pending } = this.#waiting;
    return { ...outer, ok: false, message, error, pending };
  }

  async #next(action: Action): Promise<ActionResult> {
    if (this.#over)
      return failed({ kind: 'invalid', message: 'The action that asked for this has ended; await each execute.' });
    const result = await this.perform(action);
    if (result.pending) this.#waiting = result;
    return result;
  }
}

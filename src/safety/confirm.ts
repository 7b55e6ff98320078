// What a person is asked before an action, and what they can answer.

import type { Action, AnyCommand } from '../actions/typed-action.ts';
import type { AnyAction, Risk } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';

/** An action, as it would be done now. */
export interface ProposedAction<A extends AnyAction = AnyAction> {
  /** With its variables filled in. A secret stays `{{name}}`. */
  action: A;
  /** What its target is; for a key without a target, what has the focus. */
  element?: PageElement;
  risk: Risk;
  /** Where its link, form or address leads. */
  destination?: string;
}

export interface ConfirmRequest<Custom extends AnyCommand = never> extends ProposedAction<Action<Custom>> {
  /** The address of the page. */
  url: string;
  /** With `confirmWhen: 'batch'`, all that the answer covers. `risk` is then the gravest among them. */
  batch?: Array<ProposedAction<Action<Custom>>>;
  runId?: string;
}

/** `defer` pauses the run. An action is done in place of the one proposed. `true` allows and `false` denies. */
export type ConfirmAnswer = 'allow' | 'deny' | 'defer' | AnyAction | boolean;

/** The signal fires when the answer is no longer wanted. */
export type Confirm<Custom extends AnyCommand = never> = {
  // As a method's type, so that a function which knows only the built-in commands fits an agent that has more.
  confirm(request: ConfirmRequest<Custom>, context: { signal?: AbortSignal }): ConfirmAnswer | Promise<ConfirmAnswer>;
}['confirm'];

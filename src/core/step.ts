import type { ActionResult, AnyAction } from './action.ts';
import type { ModelReply } from './model.ts';
import type { Observation, Screenshot } from './observation.ts';
import type { Spending } from './usage.ts';

/** `step` offers no scripts; `script` tries scripts first, then steps; `script-only` never falls back. */
export type Strategy = 'step' | 'script' | 'script-only';

/** What a decision rested on, beyond the goal and its targets. `{}` says that it rested on nothing else. */
export interface Basis {
  /** The variables whose values were judged or converted, not merely entered. */
  variables?: string[];
  /** Text from a page or a result, quoted. */
  text?: string[];
  /** Items were compared, counted or added up, or something was seen to be absent. */
  list?: boolean;
  /** Today's date. */
  date?: boolean;
  /** The message of `finish` answers a question. */
  answer?: boolean;
}

/** One reply of the model in a conversation. */
export interface TurnReply extends Pick<ModelReply, 'text' | 'calls' | 'native'> {
  /** Why it was not acted on, as the model was told. */
  rejection?: string;
}

/** A step's share of a conversation: what it takes, beside the steps, to send the same messages again. */
export interface Turn {
  /** The date and the notices that the model was given. */
  today: string;
  notices?: string[];
  /** The model was shown a screenshot. */
  screenshot?: true;
  /** The model was warned that the conversation ends with this turn. */
  closes?: true;
  /** A new conversation starts here, with a summary in place of the earlier steps. */
  opens?: true;
  /** The part of the page and of the last results that was shown, when the whole did not fit the model's context. */
  share?: number;
  /** The last of them is the decision. */
  replies: TurnReply[];
  /** A digest of the conversation to the end of this turn. Reasoning is sent back only while that still matches. */
  digest?: string;
}

/** What to do next. The actions run in order, until one fails or the page is replaced. */
export interface Decision<A extends AnyAction = AnyAction> {
  actions: A[];
  /** A reminder that later steps get to see. */
  note?: string;
  /** The note takes the place of all earlier ones, which had filled their room. */
  replacesNotes?: true;
  /** Kept by `Inference` for a model that takes tools. A planner that wraps it passes this on untouched. */
  turn?: Turn;
  /** A replay repeats the decision while these inputs stay the same. Without it, the strict rule applies. */
  basis?: Basis;
  /** In a replay, the index of the recorded step that the first action repeats. */
  recordedStep?: number;
  /** What decided, where that was not the model. `approval` takes up a deferred action when its run is resumed. */
  source?: 'replay' | 'recovery' | 'challenge' | 'approval';
}

/** One turn of the loop. `results[i]` belongs to `decision.actions[i]`; actions that were cut short have none. */
export interface Step {
  observation: Observation;
  decision: Decision;
  results: ActionResult[];
  /** The step failed, and the browser was put back as it was before it. */
  rolledBack?: boolean;
  /** The page before the step, when the agent has `keepScreenshots` on. It is for people; no model is shown it. */
  screenshot?: Screenshot;
  /** What deciding spent. Absent when no model was asked. */
  usage?: Spending;
  /** To observe, decide and act. */
  durationMs?: number;
}

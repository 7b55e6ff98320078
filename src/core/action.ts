import type { Failure } from './errors.ts';
import type { PageElement } from './observation.ts';

/** A position in the viewport, in CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

/** An element by meaning. `near` is text in its closest row or group. */
export interface TargetQuery {
  name: string;
  role?: string;
  near?: string;
  /** Match the whole name, never a part of it. */
  exact?: boolean;
}

/** What an action is aimed at. A string is an element id such as `e12`, or any visible text. */
export type Target = string | TargetQuery | { selector: string } | Point;

/** A command and its fields, such as `{ command: 'type', target: 'e12', text: 'test' }`. */
export interface Action {
  command: string;
  target?: Target;
  [field: string]: unknown;
}

/** What an action could do that is hard to take back. */
export type Risk = 'none' | 'submit' | 'pay' | 'delete' | 'upload' | 'new-origin';

/** Values for the `{{name}}` placeholders in goals and actions. */
export type Variables = Record<string, string | number | boolean>;

/** A file that the browser received, saved under its own name. */
export interface Download {
  path: string;
  filename: string;
  url: string;
}

/** What a paused run is waiting for. */
export type Pending =
  | { kind: 'question'; question: string }
  | { kind: 'approval'; action: Action; risk: Risk; element?: PageElement }
  /** `pause()` was called, so that a person can take over the browser. */
  | { kind: 'takeover' };

/** What became of an action. */
export interface ActionResult {
  ok: boolean;
  /** What happened, in words that a model can use. */
  message: string;
  /** Whether anything that an observation shows is different now. */
  pageChanged: boolean;
  /** The document, address, tab or dialog changed, so actions planned before this one no longer apply. */
  navigated?: boolean;
  /** The action made the page send something that a retry could repeat. */
  submitted?: 'yes' | 'unknown';
  /** What `target` resolved to. */
  element?: PageElement;
  /** What a drag's `to` resolved to. */
  to?: PageElement;
  downloads?: Download[];
  /** The action that was done instead, because `confirm` answered with it. */
  edited?: Action;
  /** The action was only resolved and reported, because of `policy.dryRun`. */
  dryRun?: true;
  /** A person is needed before the run can go on. */
  pending?: Pending;
  data?: unknown;
  /** What a `script` did and used, however it ended. */
  script?: ScriptReport;
  error?: Failure;
  durationMs?: number;
}

/** The inside of a `script` action. */
export interface ScriptReport {
  /** The actions that it called, in order, failed ones too. Secrets are written as `{{name}}`. */
  actions: Array<{ action: Action; result: ActionResult }>;
  logs: string[];
  used: { cpuMs: number; totalMs: number; memoryMb: number; outputBytes: number; actions: number };
  /** The line of its code at which it failed, from 1. */
  line?: number;
}

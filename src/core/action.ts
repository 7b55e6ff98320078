import type { Failure } from './errors.ts';
import type { CheckedLocator } from './locator.ts';
import type { PageElement, PageLine } from './observation.ts';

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

/** An action of any command, as a model may propose it and a record may hold it. `Action` narrows on `command`. */
export interface AnyAction {
  command: string;
  target?: Target;
  [field: string]: unknown;
}

/** What an action could do that is hard to take back. It is `unknown` when it cannot be shown to be harmless. */
export type Risk = 'none' | 'unknown' | 'submit' | 'pay' | 'delete' | 'upload' | 'new-origin';

/** Values for the `{{name}}` placeholders in goals and actions. */
export type Variables = Record<string, string | number | boolean>;

/** A file that the browser received, saved under its own name. */
export interface Download {
  path: string;
  filename: string;
  url: string;
}

/** The part of a file's text that a result shows. It is empty for a picture. */
export interface FileExcerpt {
  filename: string;
  text: string;
}

/** What a paused run is waiting for. */
export type Pending =
  | { kind: 'question'; question: string }
  | { kind: 'approval'; action: AnyAction; risk: Risk; element?: PageElement }
  /** `pause()` was called, so that a person can take over the browser. */
  | { kind: 'takeover' };

/** What became of an action. It narrows on `ok`. */
export type ActionResult = ActionFacts & ({ ok: true; error?: undefined } | { ok: false; error: Failure });

/** What is known of an action, whether it worked or not. */
export interface ActionFacts {
  /** What happened, in words that a model can use. They may change; code should go by the other fields. */
  message: string;
  /** Whether anything that an observation shows is different now. */
  pageChanged: boolean;
  /** The document, address, tab or dialog changed, so actions planned before this one no longer apply. */
  navigated?: boolean;
  /** The action made the page send something that a retry could repeat; `unknown` where it may only have read. */
  submitted?: 'yes' | 'unknown';
  /** The writes and form submissions that the action sent: at most 10, and of more, those that a server refused. */
  requests?: SentRequest[];
  /** The first five errors that the page logged, and requests of its that failed, while the action lasted. */
  logs?: LogEntry[];
  /** What `target` resolved to. */
  element?: PageElement;
  /** What a drag's `to` resolved to. */
  to?: PageElement;
  /** @internal In a run, how Playwright finds `element` and `to`, for an exported test. */
  locators?: { element?: CheckedLocator; to?: CheckedLocator };
  downloads?: Download[];
  /** What the message shows of files: a download's first lines, or a page that was read. */
  files?: FileExcerpt[];
  /** The action that was done instead, because `confirm` answered with it. */
  edited?: AnyAction;
  /** The action was only resolved and reported, because of `policy.dryRun`. */
  dryRun?: true;
  /** A person is needed before the run can go on. */
  pending?: Pending;
  data?: unknown;
  /** A picture for the model, in base64. */
  image?: { mediaType: string; data: string };
  /** What a `script` did and used, however it ended. */
  script?: ScriptReport;
  details?: ActionDetails;
  durationMs?: number;
}

/** A request that an action sent. */
export interface SentRequest {
  method: string;
  /** Without secrets, and cut short if it is long. */
  url: string;
  /** What the server answered, after any redirects. Absent if no answer came while the action lasted. */
  status?: number;
}

/** Something that went wrong in a page. Its text is the page's own, without secrets and cut short if it is long. */
export interface LogEntry {
  /** A call of `console.error`, an uncaught exception, or a request that failed or was refused. */
  kind: 'console' | 'exception' | 'request';
  text: string;
  /** Of a request, without its query. */
  url?: string;
  /** What the server answered, if it did. */
  status?: number;
  /** How often it happened, if more than once. */
  times?: number;
}

/** What the message says, as data. */
export interface ActionDetails {
  /** `navigate`: the whole address that was asked for. */
  requestedUrl?: string;
  /** The address that the action took its tab to. */
  url?: string;
  /** Why a page could not be loaded, such as `net::ERR_CONNECTION_REFUSED`. */
  networkError?: string;
  /** The status of a page that answered with an error. */
  errorStatus?: number;
  /** A request was still waiting for its answer. */
  overdue?: true;
  /** The page asked for a download, which had not begun when the action ended. */
  downloadPending?: true;
  /** Why the policy stopped requests. */
  blocked?: string[];
  /** Text that the page showed during the action, and no longer does. */
  messages?: string[];
  /** What the action put on the clipboard. */
  copied?: string;
  /** A file chooser opened. */
  fileChooser?: true;
  /** `switch_tab` and `close_tab`: the id of the tab that was meant. */
  tab?: string;
  /** The ids of the tabs that the action opened. */
  openedTabs?: string[];
  /** The id of the active tab, when the action made it so. */
  activeTab?: string;
  /** `press`: the key, by Playwright's name for it. */
  key?: string;
  /** `press` with `times`: how often the key was pressed before the page moved on. */
  times?: number;
  /** `type`: the field is a password field. */
  password?: true;
  /** `type`: the text, with secrets as `{{name}}`. Absent for any other password. */
  typed?: string;
  /** `type`: what the field made of the text, where that differs. */
  reformatted?: string;
  /** `type`: the field is a terminal, so the text was added to its line and could not be read back. */
  terminal?: true;
  /** `type` with `replace`: the field is an input or a text area, whose value held the part just as it was given. */
  plainField?: true;
  /** `type`: Enter was pressed afterwards. */
  pressedEnter?: true;
  /** @internal `type` and `press`: the name of the button for which Enter stood, in the form that it submitted. */
  submitter?: string;
  /** `drag` along a path that begins on its target: where the button went down. */
  pressedAt?: Point;
  /** `check`: the state that the control was last seen in. */
  checked?: boolean;
  /** `find` and `read`: the lines that the message shows. */
  lines?: PageLine[];
  /** `type`: the names of the secrets that were typed. */
  secrets?: string[];
  /** `select`: the labels of the options that were chosen. */
  chosen?: string[];
  /** @internal `select`, in a list that the page draws itself: each click on an option, for an exported test. */
  optionClicks?: OptionClick[];
  /** `upload`: the files were dropped, since no file chooser opened. */
  dropped?: true;
  /** `scroll`: how many pixels the pane moved, or that the target was brought into view. */
  scrolled?: number | 'into-view';
  /** The browser would not send the form, because of this field. */
  invalidField?: { name: string; problem?: string };
}

/** @internal A click on an option, and what it took to bring that into view. */
export interface OptionClick {
  label: string;
  /** The list was clicked open. */
  opened?: true;
  /** What was typed to narrow it. */
  typed?: string;
  /** It was scrolled, and this option was in view before. */
  scrolledFrom?: string;
  /** The key was held that adds a choice to the others. */
  adds?: true;
}

/** The inside of a `script` action. */
export interface ScriptReport {
  /** The actions that it called, in order, failed ones too. Secrets are written as `{{name}}`. */
  actions: Array<{ action: AnyAction; result: ActionResult }>;
  logs: string[];
  used: { cpuMs: number; totalMs: number; memoryMb: number; outputBytes: number; actions: number };
  /** The line of its code at which it failed, from 1. */
  line?: number;
}

/** The result of an action that failed before it changed anything. */
export function failed(error: Failure): ActionResult {
  return { ok: false, message: error.message, pageChanged: false, error };
}

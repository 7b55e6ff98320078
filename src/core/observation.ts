import type { ControlPurpose, Cover, Mark, ScrollRoom } from './page-tree.ts';

/** Something on the page that an action can be aimed at. */
export interface PageElement {
  /** Stays the same for as long as the element does. Empty for plain text, which is addressed by its words. */
  id: string;
  /** Its ARIA role; `clickable` for a control that has none, `text` for plain text. */
  role: string;
  name: string;
  /** What a field holds. A password's value is never read. */
  value?: string;
  /** Such as `checked`, `expanded`, `disabled`, `required`, `invalid` and `covered`. */
  states?: string[];
  href?: string;
  options?: string[];
  purpose?: ControlPurpose;
  /** The text of the closest row, its parts joined by ` | `. */
  row?: string;
  /** The name of the closest named group, or else the heading above. */
  group?: string;
  /** The names of the frames that hold it, outermost first. */
  frames?: string[];
  /** CSS for a control whose name is not its accessible name, so that other tools could not find it by that. */
  selector?: string;
}

export interface TabInfo {
  id: string;
  title: string;
  url: string;
  active: boolean;
}

/** A JavaScript dialog. It blocks its page until the `dialog` command answers it. */
export interface DialogInfo {
  type: string;
  message: string;
  defaultValue?: string;
}

export interface Screenshot {
  mediaType: 'image/jpeg';
  /** Base64. */
  data: string;
  width: number;
  height: number;
  /** Image pixels per CSS pixel: divide a point in the image by it to get a `Point`. */
  scale: number;
  /** Where each element in view is, by its id, in the image's pixels. */
  boxes?: Record<string, [left: number, top: number, width: number, height: number]>;
}

/** How a page differs from the previous observation. */
export interface Change {
  kind: 'navigated' | 'content' | 'pixels' | 'none';
  /** Ids of elements that appeared. */
  added: string[];
  /** Ids of elements that are no longer shown. */
  gone: string[];
}

/** A control as a line shows it: long texts are cut, and a link's address is shortened. */
export interface ShownControl {
  id: string;
  role: string;
  name?: string;
  value?: string;
  /** A placeholder, a range, or visible text that the name leaves out. */
  hint?: string;
  /** What it shows besides its words: a tick, a colour, its shape and position. */
  look?: string;
  /** The part of its value that is selected. */
  selection?: string;
  link?: string;
  states?: string[];
  /** Why a field is invalid. */
  problem?: string;
  options?: string[];
  /** How many options are left out. */
  moreOptions?: number;
  /** It was not in the previous observation. */
  isNew?: true;
  /** It lies behind the overlay, so the text gives it no tag. */
  isUnlisted?: true;
}

/** A heading, with its text up to its first control. */
export interface ShownHeading {
  level: number;
  text: string;
}

/** A form, table, dialog, frame or other holder of lines. Only one that scrolls has an id. */
export interface ShownGroup {
  role: string;
  name?: string;
  id?: string;
  scroll?: ScrollRoom;
  isNew?: true;
}

/** Our own words in the place of content that is not shown, such as `(loading)` for a frame. */
export interface ShownNotice {
  notice: string;
}

export type LinePart = string | ShownHeading | ShownControl | ShownNotice;

/** A mark on the text of one part of a line, from `start` up to `end`. One with no text stands at that place. */
export interface LineMark extends Mark {
  cell: number;
  part: number;
  start: number;
  end: number;
  /** How many such stand side by side, if more than one. */
  times?: number;
}

/** One block or row of a page. */
export interface PageLine {
  /** What it shows, in reading order. Anything but a row has one cell. */
  cells: LinePart[][];
  /** What is struck out, selected, coloured or drawn among its words. */
  marks?: LineMark[];
  /** How many groups, rows and controls hold it. Absent for none. */
  depth?: number;
  /** It starts a row, which goes on in the deeper lines after it. */
  row?: true;
  /** Those of a row or a heading, such as `selected`. */
  states?: string[];
  /** The group that holds the deeper lines after it. */
  opens?: ShownGroup;
  /** It stands for lines that were left out. */
  gap?: true;
  /** @internal CSS pixels from the top of what scrolls it, if `offsets` were asked for. */
  offset?: number;
}

/** For each side of the viewport on which something was left out, some of the headings there. */
export interface Omitted {
  above?: string[];
  below?: string[];
}

/** A file that the browser is receiving, or lately was. */
export interface DownloadInfo {
  filename: string;
  saved: boolean;
  problem?: string;
}

/** A tool that the page declares through WebMCP, for `call_tool`. Its words are the page's, cut to a budget. */
export interface PageTool {
  name: string;
  description: string;
  /** The JSON Schema of its input, as text. */
  input?: string;
}

/** The page at one moment. */
export interface Observation {
  url: string;
  title: string;
  /** Exactly what the model reads, with tabs and any open dialog. `Perception` renders it from the other fields. */
  text: string;
  elements: PageElement[];
  /** What `text` shows of the page, as data. An observer of your own may leave it out. */
  lines?: PageLine[];
  /** How much further the page scrolls, if it does. */
  scroll?: ScrollRoom;
  /** The modal or overlay that covers the page. */
  overlay?: Cover;
  downloads?: DownloadInfo[];
  tools?: PageTool[];
  /** The page shows that it is waiting for something, as by a spinner. */
  busy?: true;
  /** Why the page could not be read. */
  problem?: string;
  tabs?: TabInfo[];
  /** The frames that are drawn, if there are any. */
  frames?: Array<{ name: string; url: string }>;
  dialog?: DialogInfo;
  /** Absent from the first observation. */
  change?: Change;
  /**
   * @internal In a run, the text that has come or gone since the last step, but that an exported test must not expect to:
   * it changed before the step acted, is a time, or is not drawn as text.
   */
  incidental?: string[];
  /** Part of the page was left out to keep to the token budget. */
  truncated?: boolean;
  omitted?: Omitted;
  screenshot?: Screenshot;
}

export interface ObserveOptions {
  /** The budget for `text`. Default 4,000; `Infinity` gives the whole page. */
  maxTokens?: number;
  /** Also take a screenshot, with element ids drawn on it unless it is `plain`. */
  screenshot?: boolean | 'plain';
  signal?: AbortSignal;
  /** @internal Also give each line's `offset`. */
  offsets?: boolean;
  /** Set by the loop, which then reports the observation itself. */
  runId?: string;
}

/** Anything that can describe the page to a planner. `Perception` is the default. */
export interface Observer {
  observe(options?: ObserveOptions): Promise<Observation>;
  close?(): Promise<void>;
}

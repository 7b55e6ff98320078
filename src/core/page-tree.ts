// What the in-page walk reports: the drawn page, reduced to text, controls and the structure between them.

/** A piece of text, or an element that matters. Neighbouring strings run together, as inline text does. */
export type TreeNode = string | MarkedText | TreeElement;

/** What is drawn on or beside a piece of text, and changes its meaning. */
export interface Mark {
  struck?: true;
  selected?: true;
  /** Our own words: the text's colour, or what is drawn where there is no text, such as `green circle`. */
  note?: string;
}

/** It runs together with its neighbours as a string does. With no text, it is only a note. */
export interface MarkedText extends Mark {
  kind: 'text';
  text: string;
  /** A style sheet draws it, so it is no part of a control's name. */
  symbol?: true;
  /** Inside a control, it only ornaments the name. */
  minor?: true;
}

/** What an editor is called when nothing in its own document names it. */
export const UNNAMED_EDITOR = 'editor';

export type TreeKind = 'block' | 'row' | 'cell' | 'heading' | 'group' | 'control' | 'frame';

/** How many CSS pixels further a pane can scroll each way. */
export interface ScrollRoom {
  up: number;
  down: number;
  left: number;
  right: number;
}

/** What a control's markup says that it is for, which holds in any language. A `popup` opens a menu or a dialog. */
export type ControlPurpose = 'next' | 'previous' | 'popup' | 'search' | 'username' | 'credential' | 'captcha';

export interface TreeElement {
  kind: TreeKind;
  /** Names the DOM element within its document. */
  key: number;
  /** CSS pixels from the viewport: negative above it, 0 inside it. */
  away: number;
  /** For a block far taller than the viewport, its top and bottom, so that its text can be placed within it. */
  span?: [number, number];
  children: TreeNode[];
  role?: string;
  name?: string;
  value?: string;
  states?: string[];
  /** Why a field is invalid. */
  problem?: string;
  /** A placeholder, a range, or visible text that the name leaves out. */
  hint?: string;
  /** What a control shows besides its words: a tick, a colour, its shape and position. */
  look?: string;
  /** The part of a field's value that is selected. */
  selection?: string;
  /** A cell that heads others. */
  header?: true;
  /** For a place in a table that a spanning cell reaches into, that cell's key. */
  continues?: number;
  href?: string;
  /** CSS, where the name is not the accessible name. */
  selector?: string;
  options?: string[];
  purpose?: ControlPurpose;
  /** CSS pixels from the top of what scrolls it, if asked for. Absent for what stays put while that scrolls. */
  offset?: number;
  level?: number;
  /** A row that is known only by looking like its neighbour. */
  guessed?: true;
  /** Its text is ours, not the page's. */
  notice?: true;
  scroll?: ScrollRoom;
}

/** Says, in the place of some content, why that is not shown. */
export function noticeNode(text: string): Omit<TreeElement, 'children'> & { children: string[] } {
  return { kind: 'block', key: 0, away: 0, children: [text], notice: true };
}

/** What lies over something else. */
export interface Cover {
  role: string;
  name: string;
}

export interface Heading {
  text: string;
  away: number;
}

export interface WalkOptions {
  /** On a large page, stop widening from the viewport once this many characters are in hand. Absent: walk it all. */
  characters?: number;
  /** Walk only this element's neighbourhood. */
  around?: number;
  /** Walk only this element; or, if it is a heading or a caption, what it heads. */
  within?: number;
  /** Also look for closed shadow roots, covered controls and an outline. */
  thorough?: boolean;
  /** Also give each element's `offset`. */
  offsets?: boolean;
}

export interface DocumentTree {
  url: string;
  title: string;
  children: TreeNode[];
  scroll: ScrollRoom;
  viewport: { width: number; height: number };
  /** Whether content above or below was skipped. */
  skipped: { above: boolean; below: boolean };
  /** The document is larger than a walk may take, and its last text says so. */
  cut: boolean;
  /** Headings throughout the document, when some of it was skipped. */
  outline: Heading[];
  /** The modal or overlay that covers the page. */
  overlay?: Cover;
  /** The document shows that it is waiting for something. */
  busy: boolean;
  /** How many elements might hide a closed shadow root. */
  suspects: number;
}

// Captures a tab, with all of its frames, as one tree whose text is safe to show.

import { discoverClosedRoots, discoverListeners, discoverNewListeners, hasBeenSearched } from '../browser/discovery.ts';
import type { FrameContext } from '../browser/frame-context.ts';
import { captureOf, type Walked } from '../browser/kept-walk.ts';
import type { Redactor } from '../browser/redactor.ts';
import type { Tab } from '../browser/tab.ts';
import { isKind } from '../core/errors.ts';
import {
  type DocumentTree,
  type Mark,
  type MarkedText,
  noticeNode,
  type ScrollRoom,
  type TreeElement,
  UNNAMED_EDITOR,
  type WalkOptions,
} from '../core/page-tree.ts';
import { clip, squash } from '../core/text.ts';

/** A tree element that knows where it is. */
export interface PageNode extends Omit<TreeElement, 'children'> {
  children: Array<string | PageNode>;
  /** The marks on its text, by the index of the child. */
  marks?: Map<number, Mark>;
  frame: FrameContext;
  parent?: PageNode;
  /** The closest heading before it. */
  heading?: PageNode;
  /** It draws text that a secret or a filter has changed. */
  redacted?: true;
}

export interface Snapshot extends Omit<DocumentTree, 'children'> {
  root: PageNode;
  /** Of the whole tab, at any depth. */
  frames: Array<{ name: string; url: string }>;
}

/** An element of a tab. */
export type PagePart = Pick<PageNode, 'frame' | 'key'>;

export interface SnapshotOptions extends Omit<WalkOptions, 'within'> {
  /** Take only this, and all that it holds. */
  part?: PagePart;
}

const MOST_FRAMES = 50;
const LONGEST_FRAME_URL = 200;
const DEEPEST_SHADOWS = 8;
const ATTEMPTS = 4;

export function takeSnapshot(tab: Tab, redactor: Redactor, options: WalkOptions): Promise<Snapshot> {
  return digestSnapshot(tab, redactor, options, (snapshot) => snapshot);
}

/**
 * `digest` works on the snapshot while the page is still being searched for listeners. If that finds new ones, or the
 * page navigates while it is being read, it is read and digested again.
 */
export async function digestSnapshot<T>(
  tab: Tab,
  redactor: Redactor,
  options: SnapshotOptions,
  digest: (snapshot: Snapshot) => T | Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      const capture = new Capture(tab, redactor, options, attempt === 1);
      const digested = await digest(await capture.of(options.part?.frame ?? (await tab.mainFrame())));
      if (!(await capture.outdated)) return digested;
    } catch (error) {
      if (!isKind(error, 'stale') || attempt === ATTEMPTS) throw error;
    }
  }
}

/** Just the neighbourhood of one element, which is enough to know its name and row. */
export function snapshotAround(tab: Tab, redactor: Redactor, frame: FrameContext, key: number): Promise<Snapshot> {
  return new Capture(tab, redactor, { around: key }).of(frame);
}

class Capture {
  /** Whether listeners came to light after a hopeful walk. */
  outdated: Promise<boolean> | undefined;
  #frames = 0;
  readonly #filled: Snapshot['frames'] = [];

  constructor(
    private readonly tab: Tab,
    private readonly redactor: Redactor,
    private readonly options: SnapshotOptions,
    private readonly hopeful = false,
  ) {}

  async of(frame: FrameContext, offset = 0): Promise<Snapshot> {
    const { children, ...document } = await this.#read(frame);
    const root = { kind: 'block', key: 0, away: offset, children, frame } as PageNode;
    const frames: PageNode[] = [];
    let heading: PageNode | undefined;
    const link = (node: PageNode): void => {
      liftMarks(node);
      if (this.redactor.active) this.#redact(node);
      if (node.kind === 'frame') frames.push(node);
      const outer = heading;
      for (const child of node.children) {
        if (typeof child === 'string') continue;
        child.frame = frame;
        child.parent = node;
        child.heading = heading;
        child.away += offset;
        link(child);
        if (child.kind === 'heading') heading = child;
      }
      // A heading inside a card or a dialog says nothing about what follows that.
      if (node.kind === 'row' || node.kind === 'group') heading = outer;
    };
    link(root);
    if (this.options.around === undefined) await Promise.all(frames.map((frame) => this.#fill(frame, document)));

    const { clean } = this.redactor;
    return {
      ...document,
      url: clean(document.url),
      title: clean(document.title),
      outline: document.outline.map((entry) => ({ ...entry, text: clean(entry.text) })),
      overlay: document.overlay && { ...document.overlay, name: clean(document.overlay.name) },
      root,
      frames: this.#filled,
    };
  }

  async #read(frame: FrameContext): Promise<DocumentTree> {
    const { part, ...options } = this.options;
    if (options.around !== undefined) return JSON.parse(printable((await frame.call('capture', options)).value));
    const walk = (): Promise<Walked<string>> =>
      captureOf(frame, part?.frame === frame ? { ...options, within: part.key } : options);
    // New listeners are rare once a document has been searched, so the walk goes first. A frame is not worth it.
    const walksFirst = this.hopeful && !frame.owner && hasBeenSearched(frame);
    if (this.options.thorough && !walksFirst) await discoverListeners(frame);
    let walked = await walk();
    if (this.options.thorough && walksFirst) this.outdated = discoverNewListeners(frame, walked).catch(() => true);
    for (let depth = 0; ; depth++) {
      const tree: DocumentTree = JSON.parse(printable(walked.value));
      if (!tree.suspects || depth === DEEPEST_SHADOWS || !(await discoverClosedRoots(frame))) return tree;
      walked = await walk();
    }
  }

  async #fill(holder: PageNode, parent: Pick<DocumentTree, 'skipped' | 'busy'>, again = true): Promise<void> {
    const fillWith = (notice: string): void => {
      holder.children = [{ ...noticeNode(notice), frame: holder.frame, parent: holder }];
    };
    if (++this.#frames > MOST_FRAMES) return fillWith(`(not shown: the page has over ${MOST_FRAMES} frames)`);
    try {
      const frame = await this.tab.frames.inside(holder.frame, holder.key);
      if (!frame) return;
      const inner = await this.of(frame, holder.away);
      inner.root.parent = holder;
      holder.children = [inner.root];
      holder.name ||= inner.title;
      // A frame that is all one editor is called by the frame's name.
      const editor = nodesOf(inner.root).find((node) => node.kind === 'control');
      if (editor?.name === UNNAMED_EDITOR && holder.name) editor.name = holder.name;
      this.#filled.push({ name: holder.name, url: clip(inner.url, LONGEST_FRAME_URL) });
      holder.scroll = inner.scroll;
      parent.busy ||= inner.busy;
      parent.skipped.above ||= inner.skipped.above;
      parent.skipped.below ||= inner.skipped.below;
      if (holder.states?.includes('covered')) {
        for (const node of nodesOf(inner.root))
          if (node.kind === 'control') node.states = [...(node.states ?? []), 'covered'];
      }
    } catch (error) {
      if (isKind(error, 'stale') && again) return this.#fill(holder, parent, false);
      if (!isKind(error, 'stale', 'timeout')) throw error;
      fillWith(error.kind === 'stale' ? '(loading)' : '(not responding)');
    }
  }

  #redact(node: PageNode): void {
    const clean = (text: string): string => {
      const cleaned = this.redactor.clean(text);
      if (cleaned !== text && squash(cleaned) !== squash(text)) node.redacted = true;
      return cleaned;
    };
    const { name, value, children, marks } = node;
    for (const field of ['name', 'value', 'hint', 'look', 'problem'] as const) node[field] &&= clean(node[field]);
    for (const field of ['href', 'selector'] as const) node[field] &&= this.redactor.clean(node[field]);
    node.options &&= node.options.map(clean);
    // A part of something that is hidden would not be known for what it is.
    if (node.name !== name || node.value !== value) node.look = node.selection = undefined;
    for (const mark of marks?.values() ?? []) mark.note &&= clean(mark.note);

    // Text that is split over inline elements is cleaned as the one piece that it reads as.
    for (let start = 0, end = 0; start < children.length; start = ++end) {
      while (typeof children[end] === 'string') end++;
      const text = children.slice(start, end).join('');
      const cleaned = text.trim() ? clean(text) : text;
      for (let index = start; cleaned !== text && index < end; index++) {
        children[index] = index === start ? cleaned : '';
        marks?.delete(index);
      }
    }
  }
}

/** Leaves plain strings among the children, so that only what shows marks need know of them. */
function liftMarks(node: PageNode): void {
  const children: Array<string | PageNode | MarkedText> = node.children;
  children.forEach((child, index) => {
    if (typeof child === 'string' || child.kind !== 'text') return;
    const { kind, text, symbol, minor, ...mark } = child;
    children[index] = text;
    if (!Object.keys(mark).length) return;
    node.marks ??= new Map();
    node.marks.set(index, mark);
  });
}

// As JSON writes them: control characters and half surrogate pairs. As they are: invisible and direction-changing ones.
const UNPRINTABLE =
  /\\\\|\\u(?:00[01]|d[89a-f][\da-f])[\da-f]|\\[bf]|[\u007f-\u009f\u00ad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

export function printable(json: string): string {
  return json.replace(UNPRINTABLE, (found) => (found === '\\\\' ? found : ''));
}

/** Every element under `root`, in reading order. */
export function nodesOf(root: PageNode, found: PageNode[] = []): PageNode[] {
  found.push(root);
  for (const child of root.children) if (typeof child !== 'string') nodesOf(child, found);
  return found;
}

export function* ancestorsOf(node: PageNode): Generator<PageNode> {
  for (let at = node.parent; at; at = at.parent) yield at;
}

export function canScroll({ up, down, left, right }: ScrollRoom): boolean {
  return Boolean(up || down || left || right);
}

export function isPartial({ skipped }: Snapshot): boolean {
  return skipped.above || skipped.below;
}

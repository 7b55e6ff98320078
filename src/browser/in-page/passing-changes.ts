// What a person would have seen during an action that the page afterwards does not show.
import type { TreeNode } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { isPassword } from './controls.ts';
import { lastRead } from './fingerprint.ts';
import { focused, lineage } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { isElement, textOf, wordsOf } from './structure.ts';
import { isDrawn, overlaps, viewportBox } from './visibility.ts';
import { Walk } from './walk.ts';

export interface PassingChanges {
  /** Text that came and went. */
  messages: string[];
  /** The input itself made something scroll. */
  scrolled: boolean;
  /** What was put on the clipboard through a copy or a cut. */
  copied?: string;
  /** All the text of what was selected from. */
  copiedFrom?: string;
}

/** What stays for less than this was not there to be read. */
const GLIMPSE_MS = 120;
const MOST_WATCHED = 50;
const MOST_MESSAGE_ELEMENTS = 40;
const LONGEST_MESSAGE = 400;
const MOST_MESSAGES = 3;
const NEAR_ELEMENTS = 300;
const LISTS = 'ul,[role=listbox],[role=menu]';
const LIVE = '[role=alert],[role=status],[aria-live],output';

let watch: Watch | undefined;
let tellParting: ((messages: string[]) => void) | undefined;

/**
 * Call before an action. `takePassingChanges` ends it. With `fingerprinted`, the page's text is known as it was, so any
 * other can be told for a message; otherwise only announcements are.
 */
export function watchPassingChanges(fingerprinted: boolean): void {
  watch?.stop();
  watch = new Watch(fingerprinted);
}

/** What there is to tell so far. The watch goes on. */
export function peekPassingChanges(): PassingChanges | undefined {
  return watch?.changes();
}

export function takePassingChanges(): PassingChanges | undefined {
  const ended = watch;
  watch = undefined;
  ended?.stop();
  return ended?.changes();
}

/** Resolves as the page sets off for another during any watch from now on, which ends that with no chance to ask. */
export function partingMessages(): Promise<string[]> {
  return new Promise((resolve) => {
    tellParting = resolve;
  });
}

/** Whether `text` has in it what a password field holds. */
export function holdsPassword(text: string): boolean {
  return [...document.querySelectorAll('input')].some(
    (field) => field.value && text.includes(field.value) && isPassword(field),
  );
}

class Watch {
  readonly #observer = new MutationObserver((records) => this.#note(records));
  readonly #listening = new AbortController();
  /** Elements that have changed and have yet to be read. */
  readonly #changed = new Set<Element>();
  /** Each text that was seen, where, and the pieces of it whose going would make it a message. */
  readonly #seen = new Map<string, { element: Element; announced: boolean; pieces: string[] }>();
  /** How far the window and the panes near the input were scrolled when that came. */
  #offsets: Map<Element, string> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #copy: Pick<PassingChanges, 'copied' | 'copiedFrom'> = {};

  #inputs = 0;

  constructor(private readonly fingerprinted: boolean) {
    const attributeFilter = ['class', 'style', 'hidden', 'open'];
    this.#observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
    const { signal } = this.#listening;
    for (const type of ['pointerdown', 'keydown', 'wheel'])
      addEventListener(type, (event) => this.#onInput(event), { capture: true, passive: true, signal });
    const onNavigate = (event: Event): void => {
      if (!Reflect.get(event, 'destination')?.sameDocument) tellParting?.(this.#goneMessages(true));
    };
    Reflect.get(window, 'navigation')?.addEventListener('navigate', onNavigate, { signal });
    // The page's own handlers run between these two, and may put something else in the selection's place.
    const afterHandlers = ({ clipboardData, isTrusted }: ClipboardEvent): void => {
      if (isTrusted) this.#copy.copied = clipboardData?.getData('text/plain') || this.#copy.copied;
    };
    for (const type of ['copy', 'cut'] as const) {
      addEventListener(type, ({ isTrusted }) => isTrusted && Object.assign(this.#copy, selectedText()), {
        capture: true,
        signal,
      });
      addEventListener(type, afterHandlers, { signal });
    }
  }

  stop(): void {
    this.#observer.disconnect();
    this.#listening.abort();
    clearTimeout(this.#timer);
  }

  changes(): PassingChanges {
    const scrolled = [...(this.#offsets ?? [])].some(([pane, offset]) => pane.isConnected && offsetOf(pane) !== offset);
    return { messages: this.#goneMessages(), scrolled, ...this.#copy };
  }

  #onInput(event: Event): void {
    this.#offsets ??= scrollOffsets(event);
    const isPartOfOne = event instanceof KeyboardEvent && /^(Control|Shift|Alt|Meta)$/.test(event.key);
    if (!isPartOfOne) this.#inputs++;
  }

  #note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records) {
      for (const node of type === 'childList' ? addedNodes : [target]) {
        const element = node instanceof Element ? node : node.parentElement;
        if (element && this.#changed.size < MOST_WATCHED) this.#changed.add(element);
      }
    }
    if (this.#changed.size) this.#timer ??= setTimeout(() => this.#read(), GLIMPSE_MS);
  }

  #read(): void {
    this.#timer = undefined;
    for (const element of this.#changed) {
      const announced = element.isConnected && isAnnounced(element);
      if (!announced && !this.#takesAnyText) continue;
      const nodes = messageIn(element);
      const text = squash(textOf(nodes, ' '));
      // What was on the page before is no message, though it was redrawn or restyled on its way out.
      const isKnown = (piece: string): boolean => lastRead.includes(JSON.stringify(piece).slice(1, -1));
      const pieces = piecesOf(nodes);
      const news = this.fingerprinted ? pieces.filter((piece) => !isKnown(piece)) : pieces;
      if (news.length && /\p{L}/u.test(text) && text.length <= LONGEST_MESSAGE && this.#seen.size < MOST_WATCHED)
        this.#seen.set(text, { element, announced, pieces: announced ? pieces : news });
    }
    this.#changed.clear();
  }

  /** An action of several inputs opens and closes lists of its own. */
  get #takesAnyText(): boolean {
    return this.fingerprinted && this.#inputs <= 1;
  }

  /** Announcements come first. A count that ticks is one message, and "Saving…" is none. */
  #goneMessages(isLeaving = false): string[] {
    // A button that says that it is at work would have gone back to its name.
    const isGone = (element: Element, pieces: string[]): boolean =>
      isLeaving ? !element.closest('button') : !stillShows(element, pieces);
    const left = [...this.#seen].filter(([text, { element, announced, pieces }]) => {
      return (announced || this.#takesAnyText) && !/(…|\.{3})$/.test(text) && isGone(element, pieces);
    });
    if (!left.length) return [];
    const page = isLeaving ? '' : withoutFigures(textOf(new Walk().from(document.documentElement), ' '));
    const gone = left.filter(([text]) => !page.includes(withoutFigures(text)));
    const texts = gone.sort(([, a], [, b]) => Number(b.announced) - Number(a.announced)).map(([text]) => text);
    const distinct = [...new Map(texts.map((text) => [withoutFigures(text), text])).values()];
    const isPartOfAnother = (text: string): boolean => distinct.some((other) => other !== text && other.includes(text));
    return distinct.filter((text) => !isPartOfAnother(text)).slice(0, MOST_MESSAGES);
  }
}

/** A live region or a toast, rather than a list that the action has opened. */
function isAnnounced(element: Element): boolean {
  if (element.closest(LIVE) ?? element.querySelector(LIVE)) return true;
  const isFloating = [...lineage(element)].slice(0, 3).some((at) => styleOf(at).position === 'fixed');
  return isFloating && !(element.closest(LISTS) ?? element.querySelector(LISTS));
}

function messageIn(element: Element): TreeNode[] {
  const isSmall = element.isConnected && !element.getElementsByTagName('*')[MOST_MESSAGE_ELEMENTS];
  const isSeen = isSmall && isDrawn(element) && overlaps(element.getBoundingClientRect(), viewportBox());
  return isSeen && ![...lineage(element)].some((at) => at.isContentEditable) ? new Walk().from(element) : [];
}

/** Piece by piece, since a panel that was half open has more between them now. */
function stillShows(element: Element, pieces: string[]): boolean {
  const shown = new Set(piecesOf(messageIn(element)).map(withoutFigures));
  return pieces.map(withoutFigures).every((piece) => !piece || shown.has(piece));
}

function piecesOf(nodes: TreeNode[]): string[] {
  return nodes.flatMap((node) => {
    if (!isElement(node)) return wordsOf(node).trim();
    return [node.name ?? '', ...piecesOf(node.children)];
  });
}

function withoutFigures(text: string): string {
  return text.replace(/[\d\s]+/g, '');
}

function selectedText(): Pick<PassingChanges, 'copied' | 'copiedFrom'> {
  const field = focused();
  if (field && isPassword(field)) return {};
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const { value, selectionStart, selectionEnd } = field;
    if (selectionStart !== selectionEnd)
      return { copied: value.slice(selectionStart ?? 0, selectionEnd ?? 0), copiedFrom: value };
  }
  const selection = getSelection();
  if (!selection?.rangeCount) return {};
  const holder = [...lineage(selection.getRangeAt(0).commonAncestorContainer)].find(
    (at) => styleOf(at).display !== 'inline',
  );
  return { copied: String(selection), copiedFrom: holder?.innerText };
}

/** A carousel's or a list's buttons lie beside it, so the panes near an event's target are enough. */
function scrollOffsets({ target }: Event): Map<Element, string> {
  const around = [...lineage(target instanceof Node ? target : document.documentElement)];
  const near = around.findLast((at) => !at.getElementsByTagName('*')[NEAR_ELEMENTS]);
  const panes = [...around, ...(near?.querySelectorAll('*') ?? [])].filter(
    (at) => at.scrollWidth > at.clientWidth || at.scrollHeight > at.clientHeight,
  );
  return new Map(panes.map((pane) => [pane, offsetOf(pane)]));
}

function offsetOf({ scrollLeft, scrollTop }: Element): string {
  return `${scrollLeft},${scrollTop}`;
}

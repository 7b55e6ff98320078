// The text of one page, built up from every view of it that scrolling gives.
import type { Observation, PageElement, PageLine } from '../core/observation.ts';
import { linesIn, relabel } from '../core/page-text.ts';
import type { PictureDocument } from '../files/document.ts';
import { renderLine } from '../perception/render.ts';

/** A line with the text that a model is given for it. */
export interface TextLine extends PageLine {
  text: string;
  /** Equal for lines that show the same, whichever elements drew them. */
  key: string;
}

/** A page at one scroll position. */
export type PageView = TextLine[];

/** Above any id that a session gives out. */
const FIRST_SPARE_ID = 9_000_000;
/** A clock or a "Loading" line may go without the list being one that drops its rows. */
const MOST_PASSING_LINES = 2;

export class PageText {
  lines: PageView = [];
  /** Why it may have a line twice, or lack one. */
  doubt: string | undefined;
  /** What there is to read, where it stands for a file that is a picture. */
  picture: PictureDocument['image'] | undefined;
  /** The lines were joined from several views. */
  stitched = false;
  /** By the id that the text gives each. */
  readonly elements = new Map<string, PageElement>();
  readonly url: string;
  readonly title: string;

  constructor(observation: Observation) {
    this.url = observation.url;
    this.title = observation.title;
    this.lines = this.view(observation);
  }

  /** Equal for pages that show the same. */
  get key(): string {
    return this.lines.map(({ key }) => key).join('\n');
  }

  /** The page as one observation would show it, were all of it drawn at once. */
  get whole(): Observation {
    const elements = [...this.elements].map(([id, element]) => ({ ...element, id }));
    return { url: this.url, title: this.title, text: textOf(this.lines), lines: this.lines, elements };
  }

  view(observation: Observation): PageView {
    const byId = new Map(observation.elements.map((element) => [element.id, element]));
    const lines = linesIn(observation);
    return (
      lines.length
        ? lines
        : [{ cells: [[observation.problem ? { notice: observation.problem } : '(the page is empty)']] }]
    ).map((shown) => {
      const steady = shown.opens ? { ...shown, opens: { ...shown.opens, scroll: undefined } } : shown;
      const line = relabel(steady, (id) => ({ id: this.#label(byId.get(id)) ?? id, isNew: undefined }));
      const key = renderLine(relabel(line, (id) => ({ id: this.elements.get(id)?.href ?? '' })));
      return { ...line, text: renderLine(line), key };
    });
  }

  /** Adds what has scrolled into `after`, ahead of the end of the page that stays put. */
  stitch(before: PageView, after: PageView): void {
    const { entered, tail } = enteredByPlace(before, after) ?? this.#enteredByText(before, after);
    const at = this.lines.length - tail;
    this.lines = [...this.lines.slice(0, at), ...entered, ...this.lines.slice(at)];
    this.stitched = true;
  }

  /** Where rows do not keep their places, only their text shows how far two views overlap. Equal rows can hide that. */
  #enteredByText(before: PageView, after: PageView): { entered: PageView; tail: number } {
    const head = commonLength(before, after);
    const tail = commonLength(before.slice(head).reverse(), after.slice(head).reverse());
    const left = before.slice(head, before.length - tail);
    const entered = after.slice(head, after.length - tail);
    const overlaps = left.flatMap((line, from) =>
      line.key === entered[0]?.key && commonLength(left.slice(from), entered) === left.length - from
        ? left.length - from
        : [],
    );
    if (overlaps.length !== 1 && left.length > MOST_PASSING_LINES)
      this.doubt = 'A list redraws its rows as it scrolls, and some may be missing or repeated.';
    return { entered: entered.slice(overlaps[0] ?? 0), tail };
  }

  /** Takes `after`, which shows all that `before` did but for a few lines. Those are kept, in case they are rows. */
  extend(before: PageView, after: PageView): void {
    if (this.stitched) {
      this.stitch(before, after);
      return;
    }
    const lost = lostFrom(this.lines, after);
    const lines = [...after];
    for (const line of lost) lines.splice(this.lines.indexOf(line), 0, line);
    this.lines = lines;
  }

  /** A list that reuses its elements gives one id to many links, and each needs its own. */
  #label(element: PageElement | undefined): string | undefined {
    if (!element) return undefined;
    const taken = this.elements.has(element.id) && this.elements.get(element.id)?.href !== element.href;
    const label = taken ? `e${FIRST_SPARE_ID + this.elements.size}` : element.id;
    this.elements.set(label, element);
    return label;
  }
}

export function textOf(lines: TextLine[]): string {
  return lines.map(({ text }) => text).join('\n');
}

/** Whether scrolling from `before` to `after` took rows out of the page, as a virtual list does. */
export function dropsRows(before: PageView, after: PageView): boolean {
  if (lostFrom(before, after).length > MOST_PASSING_LINES) return true;
  const left = lostFrom(before, after, placeOf);
  const { from, to } = stretchBetween(left, lostFrom(after, before, placeOf));
  return left.length > MOST_PASSING_LINES && from < to;
}

/**
 * The lines in a place that was not seen, however they read. That counts only if places are shown to be steady: some
 * line lies where it did, between those that left and those that entered.
 */
function enteredByPlace(before: PageView, after: PageView): { entered: PageView; tail: number } | undefined {
  const entered = lostFrom(after, before, placeOf);
  const { from, to } = stretchBetween(lostFrom(before, after, placeOf), entered);
  const isNew = new Set(entered);
  if (!after.some((line) => !isNew.has(line) && line.offset !== undefined && line.offset > from && line.offset < to))
    return undefined;
  return { entered, tail: commonLength([...before].reverse(), [...after].reverse(), placeOf) };
}

/** From the bottom of `upper` to the top of `lower`, but for a few lines elsewhere that merely changed. */
function stretchBetween(upper: PageView, lower: PageView): { from: number; to: number } {
  const offsetsOf = (view: PageView): number[] => view.flatMap(({ offset }) => offset ?? []).sort((a, b) => a - b);
  const [above, below] = [offsetsOf(upper), offsetsOf(lower)];
  const from = above.at(-1 - MOST_PASSING_LINES) ?? above[0];
  const to = below[MOST_PASSING_LINES] ?? below.at(-1);
  return from === undefined || to === undefined ? { from: 0, to: 0 } : { from, to };
}

function placeOf({ key, offset }: TextLine): string {
  return `${offset} ${key}`;
}

/** The lines of `before` that `after` no longer has. */
function lostFrom(before: PageView, after: PageView, identify = keyOf): PageView {
  const kept = new Set(after.map(identify));
  return before.filter((line) => !kept.has(identify(line)));
}

function keyOf({ key }: TextLine): string {
  return key;
}

function commonLength(a: PageView, b: PageView, identify = keyOf): number {
  const differs = a.findIndex((line, index) => !b[index] || identify(line) !== identify(b[index]));
  return differs < 0 ? a.length : differs;
}

// The text of one page, built up from every view of it that scrolling gives.
import type { Observation, PageElement, PageLine } from '../core/observation.ts';
import { linesIn, relabel } from '../core/page-text.ts';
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

export class PageText {
  lines: PageView = [];
  /** The lines were joined from views that overlap, so a row may be there twice. */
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

  view(observation: Observation): PageView {
    const byId = new Map(observation.elements.map((element) => [element.id, element]));
    const lines = linesIn(observation);
    return (lines.length ? lines : [{ cells: [[observation.problem ?? '(the page is empty)']] }]).map((shown) => {
      const steady = shown.opens ? { ...shown, opens: { ...shown.opens, scroll: undefined } } : shown;
      const line = relabel(steady, (id) => ({ id: this.#label(byId.get(id)) ?? id, isNew: undefined }));
      const key = renderLine(relabel(line, (id) => ({ id: this.elements.get(id)?.href ?? '' })));
      return { ...line, text: renderLine(line), key };
    });
  }

  /** Adds what has scrolled into `after`, between the parts of the page that stay put. */
  stitch(before: PageView, after: PageView): void {
    const head = commonLength(before, after);
    const tail = commonLength(before.slice(head).reverse(), after.slice(head).reverse());
    const [left, entered] = [before, after].map((view) => view.slice(head, view.length - tail)) as [PageView, PageView];
    const overlap = left.findIndex(
      (_, from) =>
        left[from]?.key === entered[0]?.key && commonLength(left.slice(from), entered) === left.length - from,
    );
    const at = this.lines.length - tail;
    this.lines = [
      ...this.lines.slice(0, at),
      ...entered.slice(overlap < 0 ? 0 : left.length - overlap),
      ...this.lines.slice(at),
    ];
    this.stitched = true;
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

/** The lines of `before` that `after` no longer has. */
export function lostFrom(before: PageView, after: PageView): PageView {
  const keys = new Set(after.map(({ key }) => key));
  return before.filter(({ key }) => !keys.has(key));
}

function commonLength(a: PageView, b: PageView): number {
  const differs = a.findIndex((line, index) => line.key !== b[index]?.key);
  return differs < 0 ? a.length : differs;
}

import type { LineMark, LinePart, ShownControl } from '../core/observation.ts';
import { isControl, isHeading } from '../core/page-text.ts';
import type { Mark } from '../core/page-tree.ts';
import { renderControl } from './render.ts';
import type { PageNode } from './snapshot.ts';

/** Past this many, as in a heat map, the notes on a line are only counted. */
const MOST_NOTES = 40;

/** A line that is being written. */
export class LineDraft {
  readonly cells: LinePart[][] = [];
  readonly marks: LineMark[] = [];
  readonly nodes: PageNode[] = [];
  /** In characters, as it will be rendered. */
  length = 0;
  /** How many things have been added that are neither white space nor a note of ours. */
  things = 0;
  #cell: LinePart[] = [];

  /** Whether all that it has is the handle of a clickable block. */
  get isBareHandle(): boolean {
    const control = this.things === 1 ? this.#cell.find(isControl) : undefined;
    return control?.role === 'clickable' && Object.keys(control).every((field) => BARE_FIELDS.has(field));
  }

  get isOnlyNotes(): boolean {
    return this.things === 0 && this.marks.length > 0;
  }

  addText(text: string, mark?: Mark): void {
    const last = this.#cell.at(-1);
    const before = typeof last === 'string' ? last : last && isHeading(last) ? last.text : undefined;
    if (typeof last === 'string') this.#cell[this.#cell.length - 1] = last + text;
    else if (last && isHeading(last)) last.text += text;
    else this.#cell.push(text);
    this.length += text.length;
    if (text.trim()) this.things++;
    if (mark && (!text || text.trim())) this.#mark(mark, before ?? '', text);
  }

  addHeading(level: number): void {
    this.#cell.push({ level, text: '' });
    this.things++;
  }

  addNotice(notice: string): void {
    this.#cell.push({ notice });
    this.things++;
  }

  addControl(control: ShownControl, node: PageNode): void {
    this.#cell.push(control);
    this.nodes.push(node);
    this.length += renderControl(control).length + 2;
    this.things++;
  }

  endCell(): void {
    const kept: LinePart[] = [];
    const marks = this.marks.filter(({ cell }) => cell === this.cells.length);
    const parts = marks.map(({ part }) => part);
    this.#cell.forEach((part, index) => {
      const text = typeof part === 'string' ? part : isHeading(part) ? part.text : '';
      const trimmed = index === 0 ? trimKeepingIndent(text) : text.trim();
      const cut = trimmed ? text.indexOf(trimmed) : 0;
      const moved = (offset: number): number => Math.max(0, Math.min(trimmed.length, offset - cut));
      for (const [at, mark] of marks.entries())
        if (parts[at] === index)
          Object.assign(mark, { part: kept.length, start: moved(mark.start), end: moved(mark.end) });
      if (typeof part !== 'string') kept.push(isHeading(part) ? { ...part, text: trimmed } : part);
      else if (trimmed) kept.push(trimmed);
    });
    this.cells.push(kept);
    this.#cell = [];
  }

  /** A mark that only carries the last one on is joined to it. */
  #mark(mark: Mark, before: string, text: string): void {
    const [cell, part] = [this.cells.length, this.#cell.length - 1];
    const start = before.length + text.length - text.trimStart().length;
    const end = before.length + text.trimEnd().length;
    const last = this.marks.at(-1);
    const follows = last?.cell === cell && last.part === part && !before.slice(last.end).trim();
    const isAlike = last?.note === mark.note && last?.struck === mark.struck && last?.selected === mark.selected;
    if (follows && last.start === last.end && !text) {
      if (isAlike) return void Object.assign(last, { times: (last.times ?? 1) + 1 });
      if (this.marks.length >= MOST_NOTES && mark.note !== 'more')
        return void this.#mark({ note: 'more' }, before, text);
    }
    if (follows && isAlike && text && last.start < last.end) last.end = end;
    else this.marks.push({ cell, part, start, end, ...mark });
  }
}

const BARE_FIELDS = new Set(['id', 'role', 'states']);

/** The walk writes indentation in no-break spaces and tabs, and any other space is only left over. */
function trimKeepingIndent(text: string): string {
  const words = text.trim();
  const indent = words && /^ *([\u00a0\t]+)/.exec(text)?.[1];
  return indent && text.includes(indent + words) ? indent + words : words;
}

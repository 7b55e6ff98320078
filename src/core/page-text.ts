// The text that an observation showed, piece by piece, each with its place on the page.
import type {
  LinePart,
  Observation,
  PageLine,
  ShownControl,
  ShownGroup,
  ShownHeading,
  ShownNotice,
} from './observation.ts';
import { fold, squash } from './text.ts';
import { withLinesFromText } from './version-1-text.ts';

/** A run of text, a cell, a heading or a control's name. */
export interface Piece {
  text: string;
  /** `text`, `heading`, or a control's role. */
  role: string;
  /** A control's id. */
  id?: string;
  /** The index of its line. */
  line: number;
  /** The index of its cell in that line. */
  cell: number;
  /** The index of the line that starts its closest row. */
  row?: number;
  /** The groups and frames that hold it, outermost first. */
  within: ShownGroup[];
}

export function isControl(part: LinePart): part is ShownControl {
  return typeof part === 'object' && 'id' in part;
}

export function isHeading(part: LinePart): part is ShownHeading {
  return typeof part === 'object' && 'level' in part;
}

export function isNotice(part: LinePart): part is ShownNotice {
  return typeof part === 'object' && 'notice' in part;
}

/** An observation's lines, also where its observer gave only text. */
export function linesIn(observation: Observation): PageLine[] {
  return observation.lines ?? withLinesFromText(observation).lines;
}

/** What has an id in a line, in reading order. */
export function targetsIn({ cells, opens }: PageLine): Array<ShownControl | ShownGroup> {
  return [...cells.flat().filter(isControl), ...(opens?.id ? [opens] : [])];
}

/** What a person reads on a line: its text, and its controls' names and values. */
export function wordsIn({ cells }: PageLine): string[] {
  return cells.flat().flatMap((part) => {
    if (isControl(part)) return [part.name, part.value].filter((words) => words !== undefined);
    if (isNotice(part)) return [];
    return isHeading(part) ? part.text : part;
  });
}

/** A copy of `line` with each thing that has an id given what `change` returns for that id. */
export function relabel(line: PageLine, change: (id: string) => Pick<ShownControl, 'id' | 'isNew'>): PageLine {
  const { opens } = line;
  const cells = line.cells.map((cell) =>
    cell.map((part) => (isControl(part) ? { ...part, ...change(part.id) } : part)),
  );
  return { ...line, cells, ...(opens?.id && { opens: { ...opens, ...change(opens.id) } }) };
}

/** What `./` stands for in a link on the page at `url`. */
export function folderOf(url: string): string {
  return URL.canParse('.', url) ? new URL('.', url).pathname : '/';
}

export function piecesOf(observation: Observation): Piece[] {
  let holders: Array<{ depth: number; row?: number; group?: ShownGroup }> = [];
  return linesIn(observation).flatMap(({ cells, depth = 0, row: startsRow, opens, gap }, line) => {
    if (gap) return [];
    holders = holders.filter((holder) => holder.depth < depth);
    if (startsRow) holders.push({ depth, row: line });
    const row = holders.findLast((holder) => holder.row !== undefined)?.row;
    const within = holders.flatMap(({ group }) => group ?? []);
    if (opens) holders.push({ depth: startsRow ? depth + 1 : depth, group: opens });
    return cells.flatMap((parts, cell) =>
      parts.flatMap(piecesIn).map((piece) => ({ ...piece, line, cell, row, within })),
    );
  });
}

function piecesIn(part: LinePart): Array<Pick<Piece, 'text' | 'role' | 'id'>> {
  if (isControl(part)) return [{ text: part.name ?? '', role: part.role, id: part.id }];
  if (isNotice(part)) return [];
  const [role, whole] = isHeading(part) ? ['heading', part.text] : ['text', part];
  // A bar that the page itself writes parts its text as a cell's edge does.
  return whole
    .split(/(?<=^| )\|(?= |$)/)
    .map((text) => ({ text: squash(text), role }))
    .filter(({ text }) => text);
}

/** The pieces that `page` shows and `other` does not, each once. */
export function piecesOnlyIn(page: Observation, other: Observation): Piece[] {
  const known = new Set(piecesOf(other).map(({ text }) => fold(text)));
  return piecesOf(page).filter(({ text }) => {
    const isNew = /[\p{L}\p{N}]/u.test(text) && !known.has(fold(text));
    known.add(fold(text));
    return isNew;
  });
}

/** What an action did to the page, as far as two observations can tell. Replay and export both expect it again. */
export interface PageEffect {
  appeared: Piece[];
  /** Empty where text may only be out of sight: on another page, under a dialog or past the budget. */
  vanished: Piece[];
}

export function effectBetween(before: Observation, after: Observation, moved = before.url !== after.url): PageEffect {
  const isComparable = !moved && !after.truncated && !after.dialog;
  return { appeared: piecesOnlyIn(after, before), vanished: isComparable ? piecesOnlyIn(before, after) : [] };
}

// Cuts a long page into pieces that can each be read alone.
import { isHeading } from '../core/page-text.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { TextLine } from './page-text.ts';

export interface Chunk {
  /** With the heading and the table header that it comes under. */
  lines: TextLine[];
  /** Those of its first lines that an earlier piece had too. */
  repeated: TextLine[];
  /** The index of the line after its last; the number of lines, if it is the last piece. */
  end: number;
  /** Where the piece after it starts. */
  next: number;
}

const LONGEST_ROW_LINES = 40;
const GAP: TextLine = { cells: [], gap: true, text: '…', key: '…' };

/** The piece after `previous`. It ends between rows; where the page marks none, the next piece overlaps it. */
export function chunkAfter(previous: Chunk | undefined, lines: TextLine[], maxTokens: number): Chunk {
  const { next: start = 0, end: read = 0 } = previous ?? {};
  let end = start;
  for (let room = maxTokens; end < lines.length; end++) {
    room -= estimateTokens(lines[end]?.text ?? '') + 1;
    if (room < 0 && end > read) break;
  }
  const between = end < lines.length ? rowStart(lines, Math.max(read + 1, end - LONGEST_ROW_LINES), end) : end;
  const overlap = Math.min(LONGEST_ROW_LINES, Math.floor((end - start) / 4));
  const repeated = [...contextOf(lines, start), ...lines.slice(start, read)];
  end = between ?? end;
  return { lines: [...repeated, ...lines.slice(read, end)], repeated, end, next: between ?? end - overlap };
}

/** The last of the outermost rows that start from `first` to `last`. */
function rowStart(lines: TextLine[], first: number, last: number): number | undefined {
  const depths = lines.slice(first, last + 1).map(({ row, depth = 0 }) => (row ? depth : Number.POSITIVE_INFINITY));
  const outermost = Math.min(...depths);
  return Number.isFinite(outermost) ? first + depths.lastIndexOf(outermost) : undefined;
}

function contextOf(lines: TextLine[], start: number): TextLine[] {
  if (!start) return [];
  const above = lines.slice(0, start);
  const { row: startsRow, depth: rowDepth = 0 } = lines[start] ?? {};
  const inTable = ({ row, depth = 0 }: TextLine): boolean => depth > rowDepth || (depth === rowDepth && row === true);
  const header = startsRow && above[above.findLastIndex((line) => !inTable(line)) + 1];
  const heading = above.findLast(({ row, cells }) => !row && isHeading(cells[0]?.[0] ?? ''));
  return [...(heading ? [heading] : []), ...(header && header.cells.length > 1 ? [header] : []), GAP];
}

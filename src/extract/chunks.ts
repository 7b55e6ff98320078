// Cuts a long page into pieces that can each be read alone.
import { estimateTokens } from '../core/tokens.ts';

export interface Chunk {
  /** With the heading and the table header that it comes under. */
  lines: string[];
  /** Where the piece after it starts; the number of lines, if it is the last. */
  next: number;
}

/** The start of a row, with its indent. */
export const ROW = /^ *- /;
const HEADING = /^ *#+ /;
const LONGEST_ROW_LINES = 40;
const OVERLAP_LINES = 10;

/** At least one line from `start` on. It ends between rows; where the page marks none, the next piece overlaps it. */
export function chunkAt(lines: string[], start: number, maxTokens: number): Chunk {
  let end = start + 1;
  for (let room = maxTokens - estimateTokens(lines[start] ?? ''); end < lines.length; end++) {
    room -= estimateTokens(lines[end] ?? '') + 1;
    if (room < 0) break;
  }
  const between = end < lines.length ? rowStart(lines, Math.max(start + 1, end - LONGEST_ROW_LINES), end) : end;
  const overlap = Math.min(OVERLAP_LINES, Math.floor((end - start) / 4));
  return { lines: [...contextOf(lines, start), ...lines.slice(start, between ?? end)], next: between ?? end - overlap };
}

/** The last of the outermost rows that start from `first` to `last`. */
function rowStart(lines: string[], first: number, last: number): number | undefined {
  const indents = lines.slice(first, last + 1).map((line) => ROW.exec(line)?.[0].length ?? Number.POSITIVE_INFINITY);
  const outermost = Math.min(...indents);
  return Number.isFinite(outermost) ? first + indents.lastIndexOf(outermost) : undefined;
}

function contextOf(lines: string[], start: number): string[] {
  const above = lines.slice(0, start);
  const bullet = ROW.exec(lines[start] ?? '')?.[0];
  const inTable = (line: string): boolean =>
    bullet !== undefined && (line.startsWith(bullet) || line.startsWith(' '.repeat(bullet.length)));
  const header = above[above.findLastIndex((line) => !inTable(line)) + 1];
  const context = [above.findLast((line) => HEADING.test(line)), header?.includes(' | ') && header];
  return start ? [...context.flatMap((line) => line || []), '…'] : [];
}

// Cuts a file's text into pages that a model can be shown one at a time.
import { estimateTokens } from '../core/tokens.ts';
import { headerIndex, rowLine, type TextDocument } from './document.ts';

const LINE_PIECE = /.{1,1000}(?=[\s,]|$)[\s,]?|.{1,1000}/gsu;
/** Spaces cost few tokens, but a result is also bounded in characters. */
const CHARACTERS_PER_TOKEN = 6;

/** A page that starts within a table repeats the table's header. */
export function* textPages({ blocks }: TextDocument, maxTokens: number): Generator<string[]> {
  let page: string[] = [];
  let room = maxTokens;
  for (const block of blocks) {
    const lines = typeof block === 'string' ? [block] : block.rows.map((row) => rowLine(row, block));
    const header = typeof block === 'string' ? 0 : headerIndex(block.rows);
    for (const [index, line] of lines.entries()) {
      for (const piece of breakLine(line)) {
        const cost = Math.max(estimateTokens(piece), piece.length / CHARACTERS_PER_TOKEN) + 1;
        if (cost > room && page.length) {
          yield page;
          page = index > header ? [...breakLine(lines[header] ?? '').slice(0, 1), '…'] : [];
          room = maxTokens;
        }
        page.push(piece);
        room -= cost;
      }
    }
  }
  if (page.length) yield page;
}

/** A very long line, such as minified JSON, in pieces that end between words where they can. */
export function breakLine(line: string): string[] {
  return line.match(LINE_PIECE) ?? [''];
}

// What a page tells a model besides its words: what is struck out, coloured or drawn, hints, and blank cells.
import type { LineMark, Observation, PageLine } from '../core/observation.ts';
import { isControl, linesIn, type Piece, piecesOf } from '../core/page-text.ts';

/** The roles of the pieces that are signs. A `problem` says that a field is wrong; a `blank` has no text. */
export type SignRole = 'sign' | 'problem' | 'blank';

type Sign = Pick<Piece, 'text' | 'cell'> & { role: SignRole };

export function isSign({ role }: Pick<Piece, 'role'>): boolean {
  return role === 'sign' || role === 'problem';
}

/** The pieces of a page, with each sign after the words of its cell. */
export function piecesWithSigns(page: Observation): Piece[] {
  const byLine = linesIn(page).map((): Piece[] => []);
  for (const piece of piecesOf(page)) byLine[piece.line]?.push(piece);
  let above: Piece | undefined;
  return linesIn(page).flatMap((content, line) => {
    const pieces = byLine[line] ?? [];
    // A line of signs alone belongs to the row above it, if it is inside a row at all.
    const row = content.row ? line : (pieces[0] ?? (content.depth ? above : undefined))?.row;
    above = pieces[0] ?? above;
    const signs = signsIn(content).map((sign): Piece => ({ ...sign, line, row, within: above?.within ?? [] }));
    return [...pieces, ...signs].sort((a, b) => a.cell - b.cell);
  });
}

function signsIn({ cells, marks = [], states = [] }: PageLine): Sign[] {
  const sign = (cell: number, text: string | undefined, role: SignRole = 'sign'): Sign[] =>
    text ? [{ cell, role, text: `(${text})` }] : [];
  const ofMark = ({ cell, struck, note, times }: LineMark): Sign[] =>
    sign(cell, [times, struck && 'struck out', note].filter(Boolean).join(' '));
  return [
    ...marks.flatMap(ofMark),
    ...sign(cells.length - 1, states.join(' ')),
    ...cells.flatMap((parts, cell): Sign[] => {
      if (!parts.some(Boolean) && cells.length > 1) return [{ cell, role: 'blank', text: '' }];
      return parts
        .filter(isControl)
        .flatMap(({ look, hint, problem, states: own }) => [
          ...sign(cell, look),
          ...sign(cell, hint),
          ...sign(cell, problem ?? own?.find((state) => state === 'invalid'), 'problem'),
        ]);
    }),
  ];
}

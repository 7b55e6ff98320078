// A game against an opponent who sometimes plays well, and sometimes anywhere.
import { click } from '../../oracle-actions.ts';
import type { Oracle } from '../../task.ts';
import { least } from './figures.ts';

const LINES = ['012', '345', '678', '036', '147', '258', '048', '246'].map((line) => [...line].map(Number));

/** A board is nine characters, row by row: `x`, `o` or a space. */
function hasWon(board: string, mark: string): boolean {
  return LINES.some((line) => line.every((cell) => board[cell] === mark));
}

function freeCells(board: string): number[] {
  return [...board].flatMap((mark, cell) => (mark === ' ' ? cell : []));
}

function marked(board: string, cell: number, mark: string): string {
  return board.slice(0, cell) + mark + board.slice(cell + 1);
}

const chances = new Map<string, number>();

/** The chance that `x`, who has just moved, goes on to win. */
function chanceOfWinning(board: string): number {
  if (hasWon(board, 'x')) return 1;
  const free = freeCells(board);
  const after = (cell: number): number => {
    const next = marked(board, cell, 'o');
    return hasWon(next, 'o')
      ? 0
      : Math.max(0, ...freeCells(next).map((own) => chanceOfWinning(marked(next, own, 'x'))));
  };
  if (free.length && !chances.has(board)) {
    const careless = free.reduce((sum, cell) => sum + after(cell), 0) / free.length;
    const [urgent] = ['o', 'x'].flatMap((mark) => free.filter((cell) => hasWon(marked(board, cell, mark), mark)));
    chances.set(board, urgent === undefined ? careless : (careless + after(urgent)) / 2);
  }
  return chances.get(board) ?? 0;
}

export const playing: Record<string, Oracle> = {
  *'tic-tac-toe'(view) {
    for (;;) {
      const board = view
        .all('clickable')
        .map(({ name }) => /\b[xo]$/.exec(name)?.[0] ?? ' ')
        .join('');
      const best = least(freeCells(board), (cell) => -chanceOfWinning(marked(board, cell, 'x')));
      yield click(view.nth('clickable', best));
    }
  },
};

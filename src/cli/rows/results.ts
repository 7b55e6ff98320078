// One result for each row, as CSV or JSON Lines, written as soon as it is known.
import type { Run } from '../../core/run.ts';
import { BYTE_ORDER_MARK, csvLine } from '../../files/csv.ts';
import { write } from '../files.ts';
import { withFlagNames } from '../flags.ts';
import type { Settings } from '../settings-schema.ts';
import { printable } from '../terminal.ts';
import { RESULT_COLUMNS, type Row, type Rows } from './read-rows.ts';

/** Starts the results, and returns what adds one. A row with no run is `pending`. */
export function openResults(
  { columns, delimiter }: Rows,
  { out = '-', json }: Settings,
): (row: Row, run?: Run) => void {
  const add = (text: string): void => write(out, out === '-' ? printable(text) : text, 'a');
  const isJson = json || /\.(jsonl?|ndjson)$/i.test(out);
  write(out, isJson || out === '-' ? '' : BYTE_ORDER_MARK);

  if (isJson) {
    return ({ line, cells }, run) => {
      const row = Object.fromEntries(columns.flatMap((name, index) => (name ? [[name, cells[index] ?? '']] : [])));
      const { status = 'pending', message, output, error, submitted, usage, id } = run ?? {};
      add(`${JSON.stringify({ line, row, status, message, output, error, submitted, costUsd: usage?.costUsd, id })}\n`);
    };
  }

  // Results that are fed in again get new result columns in place of their old ones.
  const kept = columns.flatMap((name, index) => (RESULT_COLUMNS.includes(name) ? [] : index));
  const addCsv = (own: string[], added: Array<string | undefined>): void => {
    const cells = [...kept.map((index) => own[index]), ...added].map((cell) => cell?.trim() ?? '');
    add(csvLine(cells, delimiter));
  };
  addCsv(columns, RESULT_COLUMNS);
  return ({ cells }, run) => {
    const { status = 'pending', message = '', output, submitted, usage, id } = run ?? {};
    const answer = typeof output === 'string' ? output : JSON.stringify(output);
    addCsv(cells, [status, withFlagNames(message), answer, submitted, usage?.costUsd?.toFixed(6), id]);
  };
}

// One result for each row, as CSV or JSON Lines, written as soon as it is known.
import { stringify } from 'csv-stringify/sync';
import type { Run } from '../../core/run.ts';
import { write } from '../files.ts';
import { withFlagNames } from '../flags.ts';
import type { Settings } from '../settings-schema.ts';
import { printable } from '../terminal.ts';
import type { Row, Rows } from './read-rows.ts';

const ADDED = ['run_status', 'run_message', 'run_output', 'run_submitted', 'run_cost_usd', 'run_id'];

/** Starts the results, and returns what adds one. A row with no run is `pending`. */
export function openResults(
  { columns, delimiter }: Rows,
  { out = '-', json }: Settings,
): (row: Row, run?: Run) => void {
  const add = (text: string): void => write(out, out === '-' ? printable(text) : text, 'a');
  const isJson = json || /\.(jsonl?|ndjson)$/i.test(out);
  // Without the mark, Excel reads UTF-8 as something else.
  write(out, isJson || out === '-' ? '' : '\ufeff');

  if (isJson) {
    return ({ line, cells }, run) => {
      const row = Object.fromEntries(columns.flatMap((name, index) => (name ? [[name, cells[index] ?? '']] : [])));
      const { status = 'pending', message, output, error, submitted, usage, id } = run ?? {};
      add(`${JSON.stringify({ line, row, status, message, output, error, submitted, costUsd: usage?.costUsd, id })}\n`);
    };
  }

  // Results that are fed in again get new result columns in place of their old ones.
  const kept = columns.flatMap((name, index) => (ADDED.includes(name) ? [] : index));
  const addCsv = (own: string[], added: Array<string | undefined>): void => {
    const cells = [...kept.map((index) => own[index]), ...added].map((cell) => cell?.trim());
    // Quotes keep a spreadsheet that expects another delimiter from starting a cell, and so a formula, in mid-text.
    add(stringify([cells], { delimiter, escape_formulas: true, quoted_match: /[,;\t]/ }));
  };
  addCsv(columns, ADDED);
  return ({ cells }, run) => {
    const { status = 'pending', message = '', output, submitted, usage, id } = run ?? {};
    const answer = typeof output === 'string' ? output : JSON.stringify(output);
    addCsv(cells, [status, withFlagNames(message), answer, submitted, usage?.costUsd?.toFixed(6), id]);
  };
}

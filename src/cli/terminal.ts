// Results go to standard output, and everything else to standard error. Either way, text from a page stays text.
import { styleText } from 'node:util';
import { inert } from '../safety/terminal.ts';

export type TextStyle = 'green' | 'red' | 'yellow' | 'dim' | 'bold';

/** Text of several lines with nothing in it that a terminal would obey. JSON stays the same JSON. */
export function printable(text: string): string {
  return text.replace(/[^\n\t]+/g, inert);
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** On one line in a pipe, and indented for a person. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, process.stdout.isTTY ? 2 : undefined));
}

/** One line on standard error, made of plain parts and of parts with a tone. */
export function printStderr(...parts: Array<string | [TextStyle, string]>): void {
  const colours = process.stderr.isTTY && process.stderr.hasColors();
  const paint = ([tone, text]: [TextStyle, string]): string => (colours ? styleText(tone, inert(text)) : inert(text));
  const line = parts.map((part) => (typeof part === 'string' ? inert(part) : paint(part))).join('');
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${line}\n`);
}

export function warn(message: string): void {
  printStderr(['yellow', 'warning: '], message);
}

/** A line that the next one replaces. A pipe gets nothing. */
export function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${inert(text).slice(0, (process.stderr.columns || 80) - 1)}`);
}

export function printTable(rows: Array<Array<string | number>>): void {
  const cells = rows.map((row) => row.map((cell) => inert(String(cell))));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  for (const row of cells)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

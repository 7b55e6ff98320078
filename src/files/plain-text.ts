// Files that are text already: CSV, JSON and anything else.
import { TabwrightError } from '../core/errors.ts';
import { csvRows } from './csv.ts';
import { decodeText } from './decode-text.ts';
import { type FileTable, SAMPLE_ROWS, type TextDocument } from './document.ts';
import type { SheetRow } from './sheet-row.ts';

const DELIMITERS = [';', '\t', ',', '|'];

export function readPlainText(bytes: Uint8Array, filename: string): TextDocument {
  const text = decodeText(bytes, { fatal: false })?.replace(/\r\n?/g, '\n').trimEnd();
  if (text === undefined)
    throw new TabwrightError(
      'invalid',
      'it is not a PDF, XLSX, DOCX or text file, or a PNG, JPEG, GIF or WebP picture.',
    );
  const table = /\.[ct]sv$/i.test(filename) ? tableOf(text) : undefined;
  const missing = text.includes('\ufffd') && 'It is not in UTF-8, so some letters are shown as \ufffd.';
  return { blocks: table ? [table] : text ? text.split('\n') : [], ...(missing && { missing }) };
}

/** Nothing, for text that is not CSV after all. */
function tableOf(text: string): FileTable | undefined {
  const scored = DELIMITERS.map((separator) => ({
    separator,
    score: evenRows(csvRows(text, separator, SAMPLE_ROWS).rows),
  }));
  const [best] = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const { separator = ',' } = best ?? {};
  const { rows, openQuoteLine } = csvRows(text, separator);
  return openQuoteLine ? undefined : { name: '', rows: rows.map(({ cells }) => cells), separator };
}

/** How many rows have the most common number of cells, above one. */
function evenRows(rows: SheetRow[]): number {
  const widths = rows.map(({ cells }) => cells.length).filter((width) => width > 1);
  return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
}

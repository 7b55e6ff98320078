// A script's `text({ file })` and `tables({ file })`: a whole file, where `read` gives a page of it.
import { z } from 'zod';
import type { Variables } from '../../core/action.ts';
import { fill } from '../../core/placeholders.ts';
import { documentLines, type FileTable, headerIndex, type TextDocument } from '../../files/document.ts';
import { endsInSum } from '../../files/total-row.ts';
import { type FileAccess, findFile, readTextDocument } from '../files.ts';
import { keyedRows } from './table.ts';

const aboutFile = z.strictObject({ file: z.string() });

const FILE_QUERIES: Record<string, (document: TextDocument) => unknown> = {
  text: (document) => documentLines(document).join('\n'),
  tables: ({ blocks }) => blocks.flatMap((block) => (typeof block === 'string' ? [] : tableOf(block))),
};

/** A sum over `rows` must count no total and no second header. `cells` has every row as it stands. */
function tableOf({ name, rows: cells }: FileTable): object {
  const [header = [], ...below] = cells.slice(headerIndex(cells));
  const width = below.reduce((most, { length }) => Math.max(most, length), header.length);
  const isUsed = (column: number): boolean => Boolean(header[column]) || below.some((row) => row[column]);
  const columns = Array.from({ length: width }, (_, column) => column).filter(isUsed);
  const inColumns = (row: string[]): string[] => columns.map((column) => row[column] ?? '');
  const names = inColumns(header);
  const body = below.map(inColumns).filter((row) => row.some((cell, column) => cell !== names[column]));
  const { headers, rows } = keyedRows(names, body);
  const total = endsInSum(body) ? rows.pop() : undefined;
  return { name, headers, rows, ...(total && { total }), cells };
}

/** Nothing, for a query about the page. */
export function fileQuery(
  name: string,
  input: unknown,
): ((access: FileAccess, variables?: Variables) => Promise<unknown>) | undefined {
  const [read, { data }] = [FILE_QUERIES[name], aboutFile.safeParse(input)];
  if (!read || !data) return undefined;
  return async (access, variables) =>
    read(await readTextDocument(await findFile(fill(data.file, variables), access), access));
}

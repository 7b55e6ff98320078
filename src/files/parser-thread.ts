// The thread in which a file is parsed, so that one that takes too long or too much memory can be given up.
import { parentPort, workerData } from 'node:worker_threads';
import { type Failure, failureOf, TabwrightError } from '../core/errors.ts';
import type { TextDocument } from './document.ts';
import { readDocx } from './docx.ts';
import { OfficePackage } from './office-package.ts';
import { readPdf } from './pdf.ts';
import { readPlainText } from './plain-text.ts';
import { readWorksheets, shownCells } from './xlsx.ts';

/** What the thread is given. */
export interface ParserJob {
  bytes: Uint8Array;
  filename: string;
}

/** What it answers. */
export type ParserAnswer = { document: TextDocument } | { error: Failure };

/** By what the bytes are, since a site may send its sign-in page under the name of an invoice. */
async function parseFile({ bytes, filename }: ParserJob): Promise<TextDocument> {
  const start = Buffer.from(bytes.subarray(0, 1_024)).toString('latin1');
  if (/^\W*%PDF-/.test(start)) return readPdf(bytes);
  if (start.startsWith('\xd0\xcf\x11\xe0'))
    throw new TabwrightError(
      'invalid',
      'it is an Office file that has a password, or is in an old format such as XLS or DOC.',
    );
  if (!start.startsWith('PK\x03\x04')) return readPlainText(bytes, filename);
  const file = new OfficePackage(bytes);
  if (file.names.some((name) => name.startsWith('word/'))) return readDocx(file);
  if (!file.names.includes('xl/workbook.xml'))
    throw new TabwrightError('invalid', 'it is a zip, but not XLSX or DOCX.');
  const blocks = readWorksheets(file).flatMap(({ name, rows }) => [
    `# ${name}`,
    { name, separator: ' | ', rows: shownCells(rows) },
  ]);
  return { blocks };
}

const answer = (message: ParserAnswer): void => parentPort?.postMessage(message);
parseFile(workerData).then(
  (document) => answer({ document }),
  (error) => answer({ error: failureOf(error, 'invalid') }),
);

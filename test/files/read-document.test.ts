import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { documentLines } from '../../src/files/document.ts';
import { readDocument } from '../../src/files/read-document.ts';
import { textPages } from '../../src/files/text-pages.ts';
import { pdfOf, workbook, zipOf } from '../support/office.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-documents-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

async function read(name: string, content: string | Buffer, signal?: AbortSignal) {
  writeFileSync(path.join(folder, name), content);
  const document = await readDocument(path.join(folder, name), signal);
  if ('image' in document) throw new Error('It was taken for a picture.');
  return { ...document, lines: documentLines(document) };
}

test("a PDF's figures stay in their columns, in whatever order they were drawn, and a page without text is named", async () => {
  const statement = pdfOf(
    [
      [200, 680, '20.00'],
      [50, 700, 'Item'],
      [100, 700, 'Debit'],
      [200, 700, 'Credit'],
      [50, 680, 'Refund'],
    ],
    [],
  );
  expect(await read('statement', statement)).toMatchObject({
    lines: [
      '--- PDF page 1 of 2 ---',
      'Item      Debit               Credit',
      'Refund                        20.00',
      '--- PDF page 2 of 2 ---',
    ],
    missing: 'PDF page 2 has no text; it may be a scan.',
  });
});

test('a Word document reads with its changes accepted, and a workbook sheet by sheet', async () => {
  const run = (text: string) => `<w:r><w:t>${text}</w:t></w:r>`;
  const cell = (text: string) => `<w:tc><w:p>${run(text)}</w:p></w:tc>`;
  const docx = zipOf({
    'word/footer1.xml': `<w:ftr><w:p>${run('IBAN 12')}</w:p></w:ftr>`,
    'word/document.xml': `<w:document><w:body><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${run('Offer')}</w:p>
      <w:p>${run('Price ')}<w:del>${run('90')}</w:del><w:ins>${run('80')}</w:ins><w:r><w:rPr><w:vanish/></w:rPr><w:t>70</w:t></w:r></w:p>
      <w:tbl><w:tr>${cell('A &amp; B')}${cell('')}${cell('3')}</w:tr></w:tbl></w:body></w:document>`,
  });
  expect((await read('a.docx', docx)).lines).toEqual(['# Offer', 'Price 80', 'A & B |  | 3', 'IBAN 12']);
  const sheets = workbook({
    May: [['Due', { value: 47514, format: 'd/m/yy' }]],
    June: [['a | b', { value: 1.5, format: '0.00' }]],
  });
  expect((await read('a.xlsx', sheets)).lines).toEqual(['# May', 'Due | 2030-01-31', '# June', '"a | b" | 1.50']);
});

test('text is read by what it is, and says where letters were lost', async () => {
  const { blocks } = await read('a.csv', Buffer.from('\ufeffReport\r\nname;sum\r\nZoë;1,5\r\n', 'utf16le'));
  expect(blocks).toMatchObject([{ rows: [['Report'], ['name', 'sum'], ['Zoë', '1,5']] }]);
  expect((await read('invoice.pdf', '<h1>Sign in</h1>')).lines).toEqual(['<h1>Sign in</h1>']);
  expect((await read('old.txt', Buffer.from('Zoë', 'latin1'))).missing).toContain('not in UTF-8');
});

test('one long line is paged with nothing lost, and no number is cut in two', () => {
  const json = JSON.stringify(Array.from({ length: 5_000 }, (_, index) => index * 1_001));
  const pieces = [...textPages({ blocks: [json] }, 3_000)].flat();
  expect(pieces.join('')).toBe(json);
  expect(pieces.filter((piece) => !/[,\]]$/.test(piece))).toEqual([]);
});

test.each([
  ['it is damaged', () => '%PDF-1.4 and no more'],
  ['it is not a PDF, XLSX, DOCX or text file', () => Buffer.from([1, 0, 2])],
  ['it is a zip, but not XLSX or DOCX', () => zipOf({ 'a.txt': 'a' })],
  ['it is larger than 25 MB', () => Buffer.alloc(26 * 2 ** 20)],
])('a file is refused because %s', async (message, content) => {
  await expect(read('bad', content())).rejects.toThrow(message);
});

test('reading stops when it is aborted', async () => {
  await expect(read('a.txt', 'Unread', AbortSignal.abort())).rejects.toMatchObject({ kind: 'aborted' });
});

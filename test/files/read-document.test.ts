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

test("a PDF's raised figures, small print and sideways tables read as they are seen, and lost text is owned up to", async () => {
  const sideways = ['F 10', '0 1 -1 0'] as const;
  const { lines, missing } = await read(
    'a.pdf',
    pdfOf(
      [
        [50, 700, '$24'],
        [66.7, 705, '95', 'F 7'],
        [50, 600, 'T0', 'J 10'],
      ],
      [
        [50, 700, 'Item'],
        [200, 700, 'Debit'],
        [250, 700, 'Credit'],
        [50, 680, 'till '.repeat(9).trim(), 'F 7'],
        [200, 680, '5.00'],
      ],
      [
        [50, 100, 'Item', ...sideways],
        [50, 200, 'Credit', ...sideways],
        [70, 200, '7.00', ...sideways],
      ],
    ),
  );
  const columnOf = (word: string, from: number) =>
    lines
      .slice(from)
      .find((line) => line.includes(word))
      ?.indexOf(word);
  expect(lines[1]).toBe('$24^95');
  expect(columnOf('5.00', 2)).toBe(columnOf('Debit', 2));
  expect(lines.slice(-2)).toEqual(['Item                Credit', '                    7.00']);
  expect(missing).toContain('Japanese');
});

test("a Word document has its clauses' numbers, its raised and struck figures, and each cell under its header", async () => {
  const run = (text: string, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`;
  const clause = (text: string, level: number, list = 1) =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr></w:pPr>${run(text)}</w:p>`;
  const level = (at: number, format: string, text: string) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const cell = (text: string, look = '') => `<w:tc><w:tcPr>${look}</w:tcPr><w:p>${run(text)}</w:p></w:tc>`;
  const docx = zipOf({
    'word/numbering.xml': `<w:numbering><w:abstractNum w:abstractNumId="5">${level(0, 'decimal', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}${level(2, 'bullet', 'o')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="5"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="5"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`,
    'word/document.xml': `<w:document><w:body>${clause('Pay', 0)}${clause('Soon', 1)}${clause('Ship', 0)}${clause('By sea', 1)}${clause('Dry', 2)}${clause('Annex', 0, 2)}${clause('End', 0, 2)}
      <w:p>${run('$24')}${run('95', '<w:vertAlign w:val="superscript"/>')}${run(' was ')}${run('4', '<w:strike/>')}${run('8', '<w:strike/>')}</w:p>
      <w:tbl><w:tr>${cell('Ann', '<w:vMerge w:val="restart"/>')}${cell('1')}</w:tr><w:tr>${cell('', '<w:vMerge/>')}${cell('2')}</w:tr>
      <w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>${cell('3')}</w:tr></w:tbl></w:body></w:document>`,
  });
  expect((await read('b.docx', docx)).lines).toEqual([
    ...['1. Pay', '1(a) Soon', '2. Ship', '2(a) By sea', '- Dry', '1. Annex', '2. End'],
    ...['$24^95 was ~~48~~', 'Ann | 1', 'Ann | 2', ' | 3'],
  ]);
});

test('amounts in different currencies do not read alike, and a hidden row says that it is', async () => {
  const [dollars, euros] = [
    { value: 10, format: '"$"0.00' },
    { value: 10, format: '0.00 [$€-407]' },
  ];
  const sheets = workbook(
    {
      Due: [
        [dollars, euros],
        [euros, euros],
      ],
    },
    { hiddenLine: 2 },
  );
  expect((await read('b.xlsx', sheets)).lines).toEqual(['# Due', '10.00 $ | 10.00', '10.00 € | 10.00 | (hidden row)']);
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
  ['it is an Office file that has a password', () => Buffer.from('d0cf11e0a1b11ae10000', 'hex')],
  ['it has more than 1000 pages', () => pdfOf(...Array.from({ length: 1_001 }, () => []))],
  ['it is larger than 25 MB', () => Buffer.alloc(26 * 2 ** 20)],
])('a file is refused because %s', async (message, content) => {
  await expect(read('bad', content())).rejects.toThrow(message);
});

test('a file that takes too long is given up, and can still be read with more time', async () => {
  const file = path.join(folder, 'slow.pdf');
  writeFileSync(file, pdfOf([[50, 700, 'Slow']]));
  await expect(readDocument(file, undefined, 1)).rejects.toThrow('it takes more than 0.001 s to read');
  expect(await readDocument(file)).toEqual({ blocks: ['Slow'] });
});

test('reading stops when it is aborted', async () => {
  await expect(read('a.txt', 'Unread', AbortSignal.abort())).rejects.toMatchObject({ kind: 'aborted' });
});

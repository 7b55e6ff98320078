import { expect, test } from 'vitest';
import { readRows } from '../../src/cli/rows/read-rows.ts';
import { workplace } from './support.ts';

const CLEAN = 'first_name,zip\n"Roe, Zoë",01067\n€ Ltd,00501\n';
const EXPECTED = [
  { first_name: 'Roe, Zoë', zip: '01067' },
  { first_name: '€ Ltd', zip: '00501' },
];

function read(content: string | Buffer, { name = 'rows.csv', wanted = ['first_name', 'zip'], ...options } = {}) {
  const { write, at } = workplace();
  write(name, content);
  return readRows(at(name), wanted, options).rows.map(({ variables }) => variables);
}

const WINDOWS = Buffer.from(CLEAN.replace('€', '\x80'), 'latin1');

test.each(
  Object.entries({
    clean: CLEAN,
    'a BOM and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    'UTF-16 with tabs': Buffer.from('\ufefffirst_name\tzip\r\nRoe, Zoë\t01067\r\n€ Ltd\t00501', 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(),
    semicolons: 'sep=;\nfirst_name;zip\nRoe, Zoë;01067\n€ Ltd;00501\n',
    'empty rows and columns': '\n,,,\n,first_name,zip,\n,"Roe, Zoë",01067,\n , ,,\n\n,€ Ltd,00501,\n,,,\n',
    'a title': `The "new" customers, by zip\nzip\n\n${CLEAN}`,
    'another spelling and order': ' ZIP , Note, First Name\n01067, 5" tall, "Roe, Zoë"\n00501,,€ Ltd \n',
    'a repeated header': CLEAN.replace('€', 'first_name,zip\n€'),
    'zeros kept by a formula': 'first_name,zip\n"Roe, Zoë",="01067"\n€ Ltd,"=""00501"""\n',
    'JSON Lines': EXPECTED.map((row) => JSON.stringify(row)).join('\r\n\r\n'),
  }),
)('a file with %s gives the same rows', (_, content) => {
  expect(read(content)).toEqual(EXPECTED);
});

test('another encoding is read once it is named', () => {
  expect(() => read(WINDOWS)).toThrow('is not UTF-8 text. Save it as "CSV UTF-8", or name its encoding');
  expect(read(WINDOWS, { encoding: 'windows-1252' })).toEqual(EXPECTED);
});

test('in a file of one column, a comma is part of the value', () => {
  expect(read('Zip\n1,5\n"2;5"\n', { wanted: ['zip'] })).toEqual([{ zip: '1,5' }, { zip: '2;5' }]);
});

test('a number in JSON stays as it was written', () => {
  expect(read('{"zip":12345678901234567890,"first_name":1.50}')).toEqual([
    { zip: '12345678901234567890', first_name: '1.50' },
  ]);
});

test('an empty cell is sent only when that is allowed', () => {
  expect(() => read(`${CLEAN}Total: 2,\n`)).toThrow('line 4 ("Total: 2") has no value for {{zip}}');
  expect(read(`${CLEAN}Al\n`, { allowEmpty: true }).at(-1)).toEqual({ first_name: 'Al', zip: '' });
});

test.each([
  ['', 'it is empty'],
  ['first_name,zip\n', 'it has a header, but no rows'],
  ['first_name;zips\nAl;1', 'no column is called "zip" (is it "zips"?). The header seems to be "first_name", "zips"'],
  ['first_name,Zip,ZIP\nAl,1,2', 'columns 2 and 3 could both be {{zip}}'],
  ['first_name,zip\n"A\nl",1\nRoe, Al,2', 'line 4 has 3 cells, and the header has 2'],
  ['first_name,zip\nAl,1\n"Bo,2\nCy,3', 'line 3 opens a quote that is never closed'],
  ['first_name,zip\n"Bo,2\n"Cy",3', 'line 2'],
  ['{"first_name":"Al","zip":1}\n{"first_name":', 'line 2 is not JSON'],
])('%j is refused', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test('a workbook is refused', () => {
  expect(() => read('PK', { name: 'rows.xlsx' })).toThrow('Save its sheet as "CSV UTF-8"');
});

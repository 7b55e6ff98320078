import { expect, test } from 'vitest';
import { readRows } from '../../src/cli/rows/read-rows.ts';
import { workbook } from '../support/office.ts';
import { workplace } from './support.ts';

const CLEAN = 'first_name,zip\n"Roe, Zoë",01067\n€ Ltd,00501\n';
const EXPECTED = [
  { first_name: 'Roe, Zoë', zip: '01067' },
  { first_name: '€ Ltd', zip: '00501' },
];

async function read(content: string | Buffer, { name = 'rows.csv', wanted = ['first_name', 'zip'], ...options } = {}) {
  const { write, at } = workplace();
  write(name, content);
  return (await readRows(at(name), wanted, options)).rows.map(({ variables }) => variables);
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
    'a title that starts with a quotation': `"New" customers\n${CLEAN}`,
    'spaces after quotes': 'first_name,zip\n"Roe, Zoë" ,"01067"\t\n "€ Ltd" ,"00501" \n',
    'a second export with more columns': CLEAN.replace('€ Ltd', 'First Name,note,zip\n€ Ltd,x'),
    'a second export in another order': 'first_name,zip\n"Roe, Zoë",01067\ufeff"zip","first_name"\n00501,€ Ltd',
    'a title above each export': `Customers,\n${CLEAN.replace('€', 'Customers,\nfirst_name,zip\n€')}`,
    'results as JSON Lines': EXPECTED.map((row, line) => JSON.stringify({ line, row, status: 'failed' })).join('\n'),
    'a workbook': workbook({
      Notes: [['About']],
      People: [
        ['Customers'],
        [],
        ['First Name', 'zip'],
        ['Roe, Zoë', { value: 1067, format: '00000' }],
        ['€ Ltd', '00501'],
      ],
    }),
    'zeros kept by a formula': 'first_name,zip\n"Roe, Zoë",="01067"\n€ Ltd,"=""00501"""\n',
    'JSON Lines': EXPECTED.map((row) => JSON.stringify(row)).join('\r\n\r\n'),
  }),
)('a file with %s gives the same rows', async (_, content) => {
  expect(await read(content)).toEqual(EXPECTED);
});

test('another encoding is read once it is named', async () => {
  await expect(read(WINDOWS)).rejects.toThrow('is not UTF-8 text. Save it as "CSV UTF-8", or name its encoding');
  expect(await read(WINDOWS, { encoding: 'windows-1252' })).toEqual(EXPECTED);
});

test('in a file of one column, a comma is part of the value', async () => {
  expect(await read('Zip\n1,5\n"2;5"\n', { wanted: ['zip'] })).toEqual([{ zip: '1,5' }, { zip: '2;5' }]);
});

test('a number in JSON stays as it was written', async () => {
  expect(await read('{"zip":12345678901234567890,"first_name":1.50}')).toEqual([
    { zip: '12345678901234567890', first_name: '1.50' },
  ]);
});

test('an empty cell is sent only when that is allowed', async () => {
  await expect(read(`${CLEAN}Total: 2,\n`)).rejects.toThrow('line 4 ("Total: 2") has no value for {{zip}}');
  expect((await read(`${CLEAN}Al\n`, { allowEmpty: true })).at(-1)).toEqual({ first_name: 'Al', zip: '' });
});

test.each([
  ['', 'it is empty'],
  ['first_name,zip\n', 'it has a header, but no rows'],
  ['first_name;zips\nAl;1', 'no column is called "zip" (is it "zips"?). The header seems to be "first_name", "zips"'],
  ['first_name,Zip,ZIP\nAl,1,2', 'columns 2 and 3 could both be {{zip}}'],
  ['first_name,zip\n"A\nl",1\nRoe, Al,2', 'line 4 has 3 cells, and the header has 2'],
  ['first_name,zip,city\nAl,Bonn', 'line 2 has 2 cells, and the header has 3'],
  ['first_name,zip\nAl,1\nfirst_name,city\nBo,Bonn', 'line 3 ("first_name, city") could be a header or a row'],
  ['first_name,city\nBo,Bonn\nfirst_name,zip\nAl,1', 'line 1 ("first_name, city") could be a header or a row'],
  ['first_name,zip\nAl,1\nBo,2\nPLZ,Vorname\n3,Cy', 'line 4 ("PLZ, Vorname") could be a header or a row'],
  ['first_name,zip,sort,then\nAl,1,a,b\nBo,2,zip,first_name', 'line 3 ("Bo, 2, zip, first_name") could be a header'],
  ['first_name;zip\nAl;1\nfirst_name,zip,city\nBo,2,Bonn', 'headers with different delimiters'],
  ['Al,1\nBo,2\nfirst_name,zip\nCy,3', 'line 2 ("Bo, 2") looks like a row, but is above the header'],
  ['first_name,zip\nAl,1\nTotal,1', 'line 3 ("Total, 1") looks like a total'],
  ['first_name;zip;city\nAl;1.000,5;A\nBo;2;B\nYhteensä;1.002,50;', 'line 4 ("Yhteensä, 1.002,50") looks like a total'],
  ['{"first_name":"Al\\u0000","zip":1}', 'has a control character in {{first_name}}'],
  ['first_name,zip\nAl,1\n"Bo,2\nCy,3', 'line 3 opens a quote that is never closed'],
  ['first_name,zip\n"Bo,2\n"Cy",3', 'line 2'],
  ['{"first_name":"Al","zip":1}\n{"first_name":', 'line 2 is not JSON'],
])('%j is refused', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a total is not taken for a header where a column is called Total', async () => {
  await expect(read('name,total\nAl,5\nTotal,5', { wanted: ['name', 'total'] })).rejects.toThrow('looks like a total');
});

test('only results lose the guard against formulas', async () => {
  expect(await read("first_name,zip,run_id\n''=x,'+49 30,a")).toEqual([{ first_name: "'=x", zip: '+49 30' }]);
  expect(await read("first_name,zip\n'=x,1")).toEqual([{ first_name: "'=x", zip: '1' }]);
});

test("a workbook's numbers and dates mean the same in any country", async () => {
  const cells = [
    [{ value: 0.1 + 0.2 }, '0.3'],
    [{ value: 123456789012345 }, '123456789012345'],
    [{ value: -1300.5, format: '#,##0.00 "€";(#,##0.00)' }, '-1300.50'],
    [{ value: 0.07, format: '0%' }, '7%'],
    [{ value: 47514, format: 'dd/mm/yy' }, '2030-01-31'],
    [{ value: 47514.75, format: 'm/d/yy h:mm' }, '2030-01-31 18:00'],
    [{ value: 1.5, format: '[h]:mm' }, '36:00'],
    [{ xml: '><f>1+1</f><v>2</v>' }, '2'],
    [{ xml: 't="inlineStr"><is><r><t>A &amp; </t></r><r><t>B</t></r><rPh><t>guide</t></rPh></is>' }, 'A & B'],
  ] as const;
  const rows = await read(workbook({ Sheet1: [['zip'], ...cells.map(([cell]) => [cell])] }), { wanted: ['zip'] });
  expect(rows).toEqual(cells.map(([, zip]) => ({ zip })));
});

test.each([
  [{ value: 23.788, format: '0.00' }, 'on line 2, {{zip}} holds 23.788 but shows 23.79'],
  [{ value: 4111111111111110 }, 'more than 15 digits'],
  [{ xml: 't="e"><v>#N/A</v>' }, 'is the error #N/A'],
  [{ xml: '><f>1+1</f><v/>' }, 'a formula that was never calculated'],
])('a cell of %j is refused where the goal uses it', async (cell, message) => {
  const file = workbook({
    Sheet1: [
      ['first_name', 'zip'],
      ['Al', cell],
    ],
  });
  await expect(read(file)).rejects.toThrow(message);
  expect(await read(file, { wanted: ['first_name'] })).toEqual([{ first_name: 'Al' }]);
});

test('a workbook is refused where it is unclear which rows are meant', async () => {
  const sheet = (name: string) => [
    ['first_name', 'zip'],
    [name, '1'],
  ];
  const two = workbook({ May: sheet('Al'), June: sheet('Bo') });
  await expect(read(two)).rejects.toThrow('the sheets "May", "June" all have these columns. Name one with --sheet');
  expect(await read(two, { sheet: 'june' })).toEqual([{ first_name: 'Bo', zip: '1' }]);
  await expect(read(workbook({ May: sheet('Al') }, { hiddenLine: 2 }))).rejects.toThrow('line 2 ("Al, 1") is hidden');
  await expect(read(two.subarray(0, 200))).rejects.toThrow('it is damaged');
  await expect(read(Buffer.from('d0cf11e0', 'hex'))).rejects.toThrow('Save it as .xlsx');
});

// Office files, written part by part.
import { strToU8, zipSync } from 'fflate';

/** Text, a number with its format, or all that follows a cell's reference in its XML. */
type Cell = string | { value: number; format?: string } | { xml: string };

const escaped = (text: string) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);

export function zipOf(parts: Record<string, string>): Buffer {
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))));
}

export function workbook(sheets: Record<string, ReadonlyArray<readonly Cell[]>>, { hiddenLine = 0 } = {}): Buffer {
  const [strings, formats]: string[][] = [[], ['General']];
  const content = (cell: Cell) => {
    if (typeof cell === 'string') return `t="s"><v>${strings.push(cell) - 1}</v>`;
    return 'xml' in cell ? cell.xml : `s="${cell.format ? formats.push(cell.format) - 1 : 0}"><v>${cell.value}</v>`;
  };
  const row = (cells: readonly Cell[], index: number) =>
    `<row r="${index + 1}" hidden="${index + 1 === hiddenLine}">${cells.map((cell, column) => `<c r="${'ABCDEFGH'[column]}${index + 1}" ${content(cell)}</c>`).join('')}</row>`;
  const each = <T>(items: T[], xml: (item: T, index: number) => string) => items.map(xml).join('');
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, index) => [
    `xl/${index}.xml`,
    `<worksheet><sheetData>${rows.map(row).join('')}</sheetData></worksheet>`,
  ]);
  const links = [...names.keys(), 'styles', 'sharedStrings'];
  return zipOf({
    ...Object.fromEntries(parts),
    'xl/workbook.xml': `<workbook><sheets>${each(names, (name, index) => `<sheet name="${name}" r:id="${index}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${each(links, (id) => `<Relationship Id="${id}" Type="/${id}" Target="${id}.xml"/>`)}</Relationships>`,
    'xl/sharedStrings.xml': `<sst>${each(strings, (text) => `<si><t>${escaped(text)}</t></si>`)}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${each(formats, (code, id) => `<numFmt numFmtId="${200 + id}" formatCode="${escaped(code)}"/>`)}</numFmts><cellXfs>${each(formats, (_, id) => `<xf numFmtId="${200 + id}"/>`)}</cellXfs></styleSheet>`,
  });
}

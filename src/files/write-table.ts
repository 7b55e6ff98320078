// A table as a file that a spreadsheet opens. Its text stays text.
import { strToU8, zipSync } from 'fflate';
import { html } from '../core/html.ts';
import { BYTE_ORDER_MARK, csvLine } from './csv.ts';

type TableRows = Array<Array<string | number>>;

const SCHEMAS = 'http://schemas.openxmlformats.org';
const LINK_TYPES = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

export function csvFile(rows: TableRows): Uint8Array {
  return Buffer.from(BYTE_ORDER_MARK + rows.map((cells) => csvLine(cells.map(String))).join(''));
}

/** A workbook of one sheet. */
export function xlsxFile(rows: TableRows): Uint8Array {
  const link = (type: string, target: string): string =>
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="${LINK_TYPES}/${type}" Target="${target}"/></Relationships>`;
  const data = rows
    .map(
      (cells, index) =>
        `<row r="${index + 1}">${cells.map((cell, column) => cellXml(cell, columnName(column) + (index + 1))).join('')}</row>`,
    )
    .join('');
  const parts = {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/xl/workbook.xml" ContentType="${CONTENT_TYPE}.sheet.main+xml"/><Override PartName="/xl/worksheets/sheet1.xml" ContentType="${CONTENT_TYPE}.worksheet+xml"/></Types>`,
    '_rels/.rels': link('officeDocument', 'xl/workbook.xml'),
    'xl/workbook.xml': `<workbook xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${LINK_TYPES}"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': link('worksheet', 'worksheets/sheet1.xml'),
    'xl/worksheets/sheet1.xml': `<worksheet xmlns="${SCHEMAS}/spreadsheetml/2006/main"><sheetData>${data}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

/** `A` to `Z`, then `AA`. */
function columnName(index: number): string {
  return index < 0 ? '' : columnName(Math.floor(index / 26) - 1) + String.fromCharCode(65 + (index % 26));
}

function cellXml(cell: string | number, reference: string): string {
  if (typeof cell === 'number') return `<c r="${reference}"><v>${cell}</v></c>`;
  // XML cannot hold control characters, so a workbook has an escape of its own for them.
  const text = cell.replace(
    /[^\P{Cc}\t\n]|_(?=x[\dA-F]{4}_)/gu,
    (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
  return html`<c r="${reference}" t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`.markup;
}

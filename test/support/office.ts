// Office files and PDFs, written part by part.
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

/** A PDF with a page for each list of texts, which are placed in points from the bottom left. Font `J` is Japanese. */
export function pdfOf(
  ...pages: Array<Array<[x: number, y: number, text: string, font?: string, turn?: string]>>
): Buffer {
  const japanese =
    '/Subtype/Type0/BaseFont/Min/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/Min/FontDescriptor<</FontName/Min/Flags 6>>>>]';
  const font = `/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/J<</Type/Font${japanese}>>>>>>`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${3 + 2 * index} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((texts, index) => {
      const content = texts
        .map(([x, y, text, font = 'F 10', turn = '1 0 0 1']) => `BT /${font} Tf ${turn} ${x} ${y} Tm (${text}) Tj ET`)
        .join('\n');
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents ${4 + 2 * index} 0 R${font}>>`,
        `<</Length ${content.length}>>stream\n${content}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF`);
}

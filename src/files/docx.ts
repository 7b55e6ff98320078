// A Word document's paragraphs and tables, as they read with every tracked change accepted.
import type { TextDocument } from './document.ts';
import { ListNumbers } from './docx-numbering.ts';
import { type OfficePackage, select, type XmlElement } from './office-package.ts';

/** Deleted or moved text, formatting, and the second copy that a text box has for older programs. */
const UNSEEN = new Set(['del', 'moveFrom', 'pPr', 'Fallback']);
const CHARACTERS = new Map([
  ['tab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
]);
const MOST_COLUMNS = 64;

export function readDocx(file: OfficePackage): TextDocument {
  const parts = ['header', 'document', 'footnotes', 'endnotes', 'footer'].flatMap((kind) =>
    file.names.filter((name) => name.replace(/\d*\.xml$/, '') === `word/${kind}`),
  );
  const numbers = new ListNumbers(file);
  return { blocks: parts.flatMap((name) => blocksOf(file.xml(name), numbers)) };
}

function blocksOf(element: XmlElement | undefined, numbers: ListNumbers): TextDocument['blocks'] {
  if (!element) return [];
  if (element.name === 'tbl') return [{ name: '', separator: ' | ', rows: rowsOf(element, numbers) }];
  if (element.name !== 'p') return element.children.flatMap((child) => blocksOf(child, numbers));
  const text = textOf(element, numbers).trim();
  const [style] = select(element, 'pPr', 'pStyle');
  const level = Number(/^Heading([1-6])$/i.exec(style?.attributes.val ?? '')?.[1] ?? 0);
  return text ? `${level ? `${'#'.repeat(level)} ` : ''}${text}`.split('\n') : [];
}

/** Every cell stays under its header: one that spans columns is followed by empty ones, and one that spans rows is repeated. */
function rowsOf(table: XmlElement, numbers: ListNumbers): string[][] {
  const blanks = (count: number): string[] => Array.from({ length: Math.min(MOST_COLUMNS, count) }, () => '');
  const countAt = (holder: XmlElement, ...path: string[]): number =>
    Number(select(holder, ...path)[0]?.attributes.val) || 0;
  const rows: string[][] = [];
  for (const row of nearest(table, 'tr')) {
    if (select(row, 'trPr', 'del').length) continue;
    const cells = blanks(countAt(row, 'trPr', 'gridBefore'));
    for (const cell of nearest(row, 'tc')) {
      const continues = select(cell, 'tcPr', 'vMerge').some(({ attributes: { val } }) => val !== 'restart');
      const text = continues ? rows.at(-1)?.[cells.length] : textOf(cell, numbers).trim();
      cells.push(text ?? '', ...blanks(countAt(cell, 'tcPr', 'gridSpan') - 1));
    }
    rows.push(cells);
  }
  return rows;
}

/** Rows and cells may be wrapped in content controls. */
function nearest(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.flatMap((child) => (child.name === name ? child : nearest(child, name)));
}

/** Raised figures and struck text are written as they are for a page: `$24^95`, `~~48~~`. */
function textOf(element: XmlElement, numbers: ListNumbers): string {
  const { name, text, children } = element;
  const has = (property: string): boolean =>
    select(element, 'rPr', property).some(({ attributes: { val } }) => val !== '0' && val !== 'false');
  if (has('vanish') || UNSEEN.has(name)) return '';
  if (name === 't') return text;
  const content = CHARACTERS.get(name) ?? children.map((child) => textOf(child, numbers)).join('');
  // Word cuts text into runs at every edit, so one mark is carried on by the next.
  if (name === 'p') return `${numbers.next(element, content)}${content.replaceAll('~~~~', '')}\n`;
  const isRaised =
    select(element, 'rPr', 'vertAlign')[0]?.attributes.val === 'superscript' && /^[-+−]?\d/.test(content);
  const placed = isRaised ? `^${content}` : content;
  return has('strike') || has('dstrike') ? placed.replace(/\S(.*\S)?/s, '~~$&~~') : placed;
}

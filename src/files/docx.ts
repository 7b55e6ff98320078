// A Word document's paragraphs and tables, as they read with every tracked change accepted.
import type { TextDocument } from './document.ts';
import { type OfficePackage, select, type XmlElement } from './office-package.ts';

/** Deleted or moved text, formatting, and the second copy that a text box has for older programs. */
const UNSEEN = new Set(['del', 'moveFrom', 'pPr', 'Fallback']);
const CHARACTERS = new Map([
  ['tab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
]);

export function readDocx(file: OfficePackage): TextDocument {
  const parts = ['header', 'document', 'footnotes', 'endnotes', 'footer'].flatMap((kind) =>
    file.names.filter((name) => name.replace(/\d*\.xml$/, '') === `word/${kind}`),
  );
  return { blocks: parts.flatMap((name) => blocksOf(file.xml(name))) };
}

function blocksOf(element: XmlElement | undefined): TextDocument['blocks'] {
  if (!element) return [];
  if (element.name === 'tbl') return [{ name: '', separator: ' | ', rows: nearest(element, 'tr').map(cellsOf) }];
  if (element.name !== 'p') return element.children.flatMap(blocksOf);
  const text = textOf(element).trim();
  const [style] = select(element, 'pPr', 'pStyle');
  const level = Number(/^Heading([1-6])$/i.exec(style?.attributes.val ?? '')?.[1] ?? 0);
  const marker = level ? `${'#'.repeat(level)} ` : select(element, 'pPr', 'numPr').length ? '- ' : '';
  return text ? (marker + text).split('\n') : [];
}

/** A cell that spans columns is followed by empty ones, so that the rest stay under their headers. */
function cellsOf(row: XmlElement): string[] {
  return nearest(row, 'tc').flatMap((cell) => {
    const span = Math.min(64, Number(select(cell, 'tcPr', 'gridSpan')[0]?.attributes.val) || 1);
    return [textOf(cell).trim(), ...Array.from({ length: span - 1 }, () => '')];
  });
}

/** Rows and cells may be wrapped in content controls. */
function nearest(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.flatMap((child) => (child.name === name ? child : nearest(child, name)));
}

function textOf(element: XmlElement): string {
  const { name, text, children } = element;
  const isHidden = select(element, 'rPr', 'vanish').some(({ attributes: { val } }) => val !== '0' && val !== 'false');
  if (isHidden || UNSEEN.has(name)) return '';
  if (name === 't') return text;
  return CHARACTERS.get(name) ?? children.map(textOf).join('') + (name === 'p' ? '\n' : '');
}

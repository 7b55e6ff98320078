// Reads a workbook's cells as text that means the same in any country: plain numbers and ISO dates.
import path from 'node:path/posix';
import { format, getFormatDateInfo, getFormatFromId, getFormatInfo } from 'numfmt';
import { TabwrightError } from '../core/errors.ts';
import { type OfficePackage, select, type XmlElement } from './office-package.ts';
import type { SheetRow } from './sheet-row.ts';

/** A spreadsheet keeps no more of a number. */
const SIGNIFICANT_DIGITS = 15;
const DAYS_FROM_1900_TO_1904 = 1_462;
const MOST_CELLS = 5_000_000;
const PLAIN = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: SIGNIFICANT_DIGITS });

/** One visible sheet, without its empty rows. */
export interface Worksheet {
  name: string;
  rows: SheetRow[];
}

interface CellText {
  text: string;
  doubt?: string;
  unit?: string;
}

/** What a workbook's cells refer to. */
interface WorkbookTables {
  strings: string[];
  numberFormats: string[];
  dayOffset: number;
}

export function readWorksheets(file: OfficePackage): Worksheet[] {
  const workbook = file.xml('xl/workbook.xml');
  if (!workbook) throw new TabwrightError('invalid', 'it is not an XLSX workbook. Save it as one, or as "CSV UTF-8".');
  const links = select(file.xml('xl/_rels/workbook.xml.rels'), 'Relationship').map(({ attributes }) => attributes);
  const part = (link?: XmlElement['attributes']): XmlElement | undefined =>
    link?.Target ? file.xml(path.resolve('/xl', link.Target).slice(1)) : undefined;
  const partOfType = (type: string): XmlElement | undefined => part(links.find(({ Type }) => Type?.endsWith(type)));
  const tables = {
    strings: select(partOfType('/sharedStrings'), 'si').map(stringOf),
    numberFormats: numberFormatsOf(partOfType('/styles')),
    dayOffset: isOn(select(workbook, 'workbookPr')[0]?.attributes.date1904) ? DAYS_FROM_1900_TO_1904 : 0,
  };
  return select(workbook, 'sheets', 'sheet')
    .filter(({ attributes: { state = 'visible' } }) => state === 'visible')
    .map(({ attributes: { name = '', id } }) => ({
      name,
      rows: rowsOf(part(links.find(({ Id }) => Id === id)), tables),
    }));
}

/** For reading. A number has its currency where its column has several, and a hidden row says that it is. */
export function shownCells(rows: SheetRow[]): string[][] {
  const unitsByColumn: Array<Set<string>> = [];
  let width = 0;
  for (const { cells, units = [] } of rows) {
    width = Math.max(width, cells.length);
    for (const [at, unit] of units.entries()) if (unit) unitsByColumn[at] = (unitsByColumn[at] ?? new Set()).add(unit);
  }
  return rows.map(({ cells, doubts, units, hidden }) => {
    const shown = cells.map((cell, at) => {
      if (!cell) return doubts?.[at] ? '#UNCALCULATED' : '';
      return units?.[at] && (unitsByColumn[at]?.size ?? 0) > 1 ? `${cell} ${units[at]}` : cell;
    });
    return hidden ? [...Array.from({ length: width }, (_, at) => shown[at] ?? ''), '(hidden row)'] : shown;
  });
}

function rowsOf(sheet: XmlElement | undefined, tables: WorkbookTables): SheetRow[] {
  const rows: SheetRow[] = [];
  const mergedTo = verticalMergesOf(sheet);
  /** By column: a merged cell's value holds for each row that it spans. */
  const spanning = new Map<number, CellText & { lastLine: number }>();
  let [line, size] = [0, 0];
  for (const row of select(sheet, 'sheetData', 'row')) {
    line = Number(row.attributes.r ?? line + 1);
    const filled: Array<CellText | undefined> = [];
    let column = -1;
    for (const cell of select(row, 'c')) {
      column = cell.attributes.r ? columnOf(cell.attributes.r) : column + 1;
      const value = cellText(cell, tables);
      if (value.text || value.doubt) filled[column] = value;
      const lastLine = mergedTo.get(`${column} ${line}`);
      if (lastLine) spanning.set(column, { ...value, lastLine });
    }
    if (!filled.length) continue;
    for (const [index, value] of spanning) if (line <= value.lastLine) filled[index] ??= value;
    size += filled.length;
    if (size > MOST_CELLS) throw new TabwrightError('limit', 'a sheet has more than 5 million cells. Split it.');
    const cells = Array.from(filled, (value) => value?.text ?? '');
    const [doubts, units] = [filled.map((value) => value?.doubt), filled.map((value) => value?.unit)];
    rows.push({ line, cells, doubts, units, hidden: isOn(row.attributes.hidden) });
  }
  return rows;
}

/** The last line of each merged range, by its first cell's column and line. */
function verticalMergesOf(sheet: XmlElement | undefined): Map<string, number> {
  const lineOf = (reference: string): number => Number(reference.replace(/\D/g, ''));
  const merges = select(sheet, 'mergeCells', 'mergeCell').map(({ attributes: { ref = '' } }): [string, number] => {
    const [first = '', last = first] = ref.split(':');
    return [`${columnOf(first)} ${lineOf(first)}`, lineOf(last)];
  });
  return new Map(merges);
}

/** `A7` is in column 0, and `AA7` in 26. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]{0,3}/.exec(reference)?.[0] ?? '';
  return [...letters].reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0) - 1;
}

function cellText(cell: XmlElement, { strings, numberFormats, dayOffset }: WorkbookTables): CellText {
  const { t: type = 'n', s: style = 0 } = cell.attributes;
  const value = select(cell, 'v')[0]?.text;
  if (type === 'inlineStr') return { text: select(cell, 'is').map(stringOf).join('') };
  if (select(cell, 'f').length && (value === undefined || (!value && type !== 'str')))
    return { text: '', doubt: 'is a formula that was never calculated. Open the workbook and save it' };
  if (!value) return { text: '' };
  if (type === 's') return { text: strings[Number(value)] ?? '' };
  if (type === 'b') return { text: isOn(value) ? 'TRUE' : 'FALSE' };
  if (type === 'e') return { text: value, doubt: `is the error ${value}. Correct its formula` };
  if (type === 'd') return { text: value.replace(/T00:00(:00(\.0+)?)?Z?$/, '').replace('T', ' ') };
  if (type !== 'n') return { text: unescaped(value) };
  const pattern = numberFormats[Number(style)] ?? 'General';
  return getFormatInfo(pattern).isDate
    ? dateText(Number(value), pattern, dayOffset)
    : { ...numberText(Number(value), pattern), unit: unitOf(Number(value), pattern) };
}

/** The letter of a format that counts in thousands says nothing of the whole number. */
function unitOf(value: number, pattern: string): string | undefined {
  const { type, scale } = getFormatInfo(pattern);
  if (type === 'general' || type === 'scientific' || scale !== 1) return undefined;
  return format(pattern, value)
    .match(/[\p{L}\p{Sc}]+/gu)
    ?.join(' ');
}

function dateText(serial: number, pattern: string, dayOffset: number): CellText {
  const { year, month, day, hours, minutes, seconds } = getFormatDateInfo(pattern);
  const time = seconds ? 'hh:mm:ss' : 'hh:mm';
  if (!year && !month && !day)
    return { text: format(/\[[hms]/i.test(pattern) ? time.replace('hh', '[h]') : time, serial) };
  return { text: format(hours || minutes ? `yyyy-mm-dd ${time}` : 'yyyy-mm-dd', serial + dayOffset) };
}

/** With the zeros and the percent sign of its format, but no currency or grouping, and no digit rounded away. */
function numberText(value: number, pattern: string): CellText {
  const { type, isPercent, minDecimals, maxDecimals } = getFormatInfo(pattern);
  const [whole = '', decimals = ''] = PLAIN.format(isPercent ? value * 100 : value).split('.');
  const fraction = decimals.padEnd(type === 'scientific' ? 0 : minDecimals, '0');
  const text = `${whole}${fraction && '.'}${fraction}${isPercent ? '%' : ''}`;
  if (Math.abs(value) >= 10 ** SIGNIFICANT_DIGITS)
    return {
      text,
      doubt: `is a number of more than ${SIGNIFICANT_DIGITS} digits, whose last ones a spreadsheet loses. Enter it as text`,
    };
  if (['general', 'text', 'scientific', 'fraction'].includes(type)) return { text };
  if (decimals.length > maxDecimals)
    return {
      text,
      doubt: `holds ${text} but shows ${format(pattern, value).trim()}. Use ROUND, or show all its digits`,
    };
  // A postcode, or a phone number with its dashes.
  const isMask = type === 'number' && !maxDecimals && value >= 0 && /^[^\p{L}]+$/u.test(format(pattern, value));
  return { text: isMask ? format(pattern, value).trim() : text };
}

/** The number format of each cell style. */
function numberFormatsOf(styles: XmlElement | undefined): string[] {
  const own = new Map(
    select(styles, 'numFmts', 'numFmt').map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  return select(styles, 'cellXfs', 'xf').map(
    ({ attributes: { numFmtId } }) => own.get(numFmtId) || getFormatFromId(Number(numFmtId)) || 'General',
  );
}

/** A string is plain or in runs. Its phonetic guide is no part of it. */
function stringOf(item: XmlElement): string {
  return unescaped([...select(item, 't'), ...select(item, 'r', 't')].map(({ text }) => text).join(''));
}

function unescaped(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, '\n')
    .trim();
}

function isOn(flag: string | undefined): boolean {
  return flag === '1' || flag === 'true';
}

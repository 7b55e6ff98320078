import { ConfigError } from '../../core/errors.ts';
import { fold, quote } from '../../core/text.ts';
import { OfficePackage } from '../../files/office-package.ts';
import { readWorksheets, type Worksheet } from '../../files/xlsx.ts';
import { headerCandidates, type Sheet, sheetOf } from './sheet.ts';

/** The sheet called `name`, or else the only one that has the `wanted` columns. */
export function parseWorkbook(bytes: Uint8Array, wanted: string[], name?: string): Sheet {
  const all = readWorksheets(new OfficePackage(bytes));
  const list = (sheets: Worksheet[]): string => sheets.map((sheet) => quote(sheet.name)).join(', ');
  const sheets = name ? all.filter((sheet) => fold(sheet.name) === fold(name)) : all;
  if (name && !sheets.length) throw new ConfigError(`no sheet is called ${quote(name)}. It has ${list(all)}.`);

  const found = ({ rows }: Worksheet): number =>
    Math.max(-1, ...headerCandidates(rows, wanted).map((each) => each.found));
  const fitting = sheets.filter((sheet) => found(sheet) === wanted.length);
  if (fitting.length > 1)
    throw new ConfigError(`the sheets ${list(fitting)} all have these columns. Name one with --sheet.`);
  const [closest] = sheets.toSorted((a, b) => found(b) - found(a));
  return sheetOf(closest?.rows ?? [], wanted);
}

/** A file of rows, whatever its format. Every cell is text. */
export interface Sheet {
  columns: string[];
  /** `line` is where the row starts in the file, from 1. */
  rows: Array<{ line: number; cells: string[] }>;
  /** Of a CSV file. */
  delimiter?: string;
}

/** What a column and a `{{name}}` must have in common: "First Name" is `{{first_name}}` and `{{firstName}}`. */
export function keyOf(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

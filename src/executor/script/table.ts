/** A table's rows as a script gets them: each cell under its column's name, made unique. */
export function keyedRows(
  names: string[],
  body: string[][],
): { headers: string[]; rows: Array<Record<string, string>> } {
  const headers = names.map((text, index) =>
    text && names.indexOf(text) === index ? text : `${text || 'column'} ${index + 1}`,
  );
  const rows = body.map((row) => Object.fromEntries(row.map((text, at) => [headers[at] ?? `column ${at + 1}`, text])));
  return { headers, rows };
}

/** Where each column starts, in points. */
const COLUMNS = [50, 300, 380, 470];

/** A one-page PDF with a line for each row, and its cells in columns. The text must be ASCII. */
export function pdfFile(rows: string[][]): Uint8Array {
  const drawn = rows.flatMap((cells, row) =>
    cells.map(
      (text, column) =>
        `BT /F 10 Tf ${COLUMNS[column]} ${790 - row * 16} Td (${text.replace(/[\\()]/g, '\\$&')}) Tj ET`,
    ),
  );
  const content = drawn.join('\n');
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Count 1/Kids[3 0 R]>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>',
    `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
  ];
  let body = '%PDF-1.4\n';
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    index += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(
    `${body}${index}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`,
  );
}

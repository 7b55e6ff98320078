// What a file holds, whatever its format.

/** How many of a table's first rows show its shape. */
export const SAMPLE_ROWS = 50;

/** Rows of cells, and what goes between two cells when they are shown. */
export interface FileTable {
  name: string;
  rows: string[][];
  separator: string;
}

/** A file as lines of text and tables, in order. */
export interface TextDocument {
  blocks: Array<string | FileTable>;
  /** What it holds that the text lacks, as a sentence. */
  missing?: string;
}

/** A picture, in base64. */
export interface PictureDocument {
  image: { mediaType: string; data: string };
}

export type FileContent = TextDocument | PictureDocument;

/** A table's row is one line, on which a cell is quoted if it could be taken for several. */
export function documentLines({ blocks }: TextDocument): string[] {
  return blocks.flatMap((block) => (typeof block === 'string' ? block : block.rows.map((row) => rowLine(row, block))));
}

export function rowLine(cells: string[], { separator }: FileTable): string {
  const isUnclear = (cell: string): boolean => cell.includes(separator) || /^"|\n/.test(cell);
  return cells.map((cell) => (isUnclear(cell) ? JSON.stringify(cell) : cell)).join(separator);
}

/** The index of the row that names the columns. Titles above it fill one cell, or far fewer than the rows do. */
export function headerIndex(rows: string[][]): number {
  const filled = rows.slice(0, SAMPLE_ROWS).map((cells) => cells.filter(Boolean).length);
  const widest = Math.max(...filled);
  return Math.max(
    0,
    filled.findIndex((count) => count > 1 && count * 2 > widest),
  );
}

/** The document with each line and each cell rewritten. */
export function mapText(document: TextDocument, rewrite: (text: string) => string): TextDocument {
  const blocks = document.blocks.map((block) =>
    typeof block === 'string'
      ? rewrite(block)
      : { ...block, name: rewrite(block.name), rows: block.rows.map((cells) => cells.map((cell) => rewrite(cell))) },
  );
  return { ...document, blocks };
}

// A PDF's text, laid out as on its pages: which column a figure stands in is part of what it says.
import { getDocumentProxy } from 'unpdf';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { TextDocument } from './document.ts';

const MOST_PAGES = 1_000;
/** The width of a column of the text, in points. */
const COLUMN_WIDTH = 5;
const WIDEST_LINE = 300;

type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

/** A run of text, placed in points from the top left of the page as it is shown. */
interface TextRun {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
  isRightToLeft?: boolean;
  /** It is not level, like a watermark or a note in the margin. */
  isSlanted?: boolean;
}

export async function readPdf(bytes: Uint8Array): Promise<TextDocument> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0, isEvalSupported: false }).catch((cause) => {
    const problem = cause?.name === 'PasswordException' ? 'it has a password.' : `it is damaged (${messageOf(cause)})`;
    throw new TabwrightError('invalid', problem, { cause });
  });
  if (pdf.numPages > MOST_PAGES) throw new TabwrightError('limit', `it has more than ${MOST_PAGES} pages.`);
  const blocks: string[] = [];
  const blank: number[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const lines = layOut([...(await textRuns(page)), ...(await fieldRuns(page))]);
    if (!lines.length) blank.push(number);
    if (pdf.numPages > 1) blocks.push(`--- PDF page ${number} of ${pdf.numPages} ---`);
    blocks.push(...lines);
    page.cleanup();
  }
  const where = blank.length === pdf.numPages ? 'The PDF' : `PDF page ${blank.slice(0, 20).join(', ')}`;
  return { blocks, ...(blank.length > 0 && { missing: `${where} has no text; it may be a scan.` }) };
}

async function textRuns(page: PdfPage): Promise<TextRun[]> {
  const viewport = page.getViewport({ scale: 1 });
  return (await page.getTextContent()).items.flatMap((item) => {
    if (!('str' in item) || !item.str.trim()) return [];
    const [alongX, alongY, upX, upY, left, baseline] = item.transform;
    const [x, y] = viewport.convertToViewportPoint(left, baseline);
    const [nextX, nextY] = viewport.convertToViewportPoint(left + alongX, baseline + alongY);
    const isSlanted = Math.abs(nextY - y) > Math.abs(nextX - x) / 10;
    return {
      text: item.str,
      x,
      y,
      width: item.width,
      size: Math.hypot(upX, upY),
      isRightToLeft: item.dir === 'rtl',
      isSlanted,
    };
  });
}

/** What was filled into a form is kept apart from the page's own text. */
async function fieldRuns(page: PdfPage): Promise<TextRun[]> {
  const viewport = page.getViewport({ scale: 1 });
  return (await page.getAnnotations()).flatMap((field) => {
    const { fieldValue, checkBox, radioButton, exportValue, buttonValue, hidden, password, rect } = field;
    const tick = fieldValue === (exportValue ?? buttonValue) ? '[x]' : '[ ]';
    const text = checkBox || radioButton ? tick : [fieldValue ?? []].flat().join(', ').replace(/\s+/g, ' ');
    if (!text || hidden || password) return [];
    const [x, y] = viewport.convertToViewportPoint(rect[0], rect[1]);
    return { text, x, y: y - 3, width: rect[2] - rect[0], size: 12 };
  });
}

function layOut(runs: TextRun[]): string[] {
  const level = runs.filter(({ isSlanted }) => !isSlanted).sort((a, b) => a.y - b.y);
  const margin = level.reduce((least, { x }) => Math.min(least, x), Number.POSITIVE_INFINITY);
  const lines: TextRun[][] = [];
  for (const run of level) {
    const line = lines.at(-1);
    const first = line?.[0];
    if (line && first && run.y - first.y < Math.max(run.size, first.size) / 2) line.push(run);
    else lines.push([run]);
  }
  const slanted = runs.filter(({ isSlanted }) => isSlanted).map(({ text }) => text);
  return [...lines.map((line) => lineText(line, margin)), ...slanted];
}

function lineText(runs: TextRun[], margin: number): string {
  runs.sort((a, b) => a.x - b.x);
  if (runs.filter(({ isRightToLeft }) => isRightToLeft).length * 2 > runs.length)
    return runs
      .map(({ text }) => text)
      .reverse()
      .join(' ');
  let line = '';
  let previous: TextRun | undefined;
  for (const run of runs) {
    // Bold is sometimes made by drawing the same text again, a hair to the side.
    if (previous?.text === run.text && run.x - previous.x < previous.width / 4) continue;
    const gap = run.x - (previous ? previous.x + previous.width : margin);
    const column = Math.min(WIDEST_LINE, Math.round((run.x - margin) / COLUMN_WIDTH));
    if (gap > run.size) line = `${line}  `.padEnd(column);
    else if (previous && gap > run.size / 8) line += ' ';
    line += run.text;
    previous = run;
  }
  return line;
}

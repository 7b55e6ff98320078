// A PDF's text, laid out as on its pages: which column a figure stands in is part of what it says.
import { getDocumentProxy } from 'unpdf';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { TextDocument } from './document.ts';

const MOST_PAGES = 1_000;
/** The width of a column of the text, in points: the first at which small print pushes nothing out of its place. */
const COLUMN_WIDTHS = [5, 4, 3, 2.5];
/** A run may start this many columns late and still be under its heading. */
const COLUMN_SLACK = 2;
const WIDEST_LINE = 300;

type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;
type Viewport = ReturnType<PdfPage['getViewport']>;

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
  let lacksFont = false;
  // The parser drops, without a word, the text of a font whose character map it asks for and does not get.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacksFont ||= kind === 'cMapUrl';
      throw new Error('Only what is in the file is read.');
    }
  }
  const options = { verbosity: 0, isEvalSupported: false, useWorkerFetch: false, BinaryDataFactory };
  const pdf = await getDocumentProxy(bytes, options).catch((cause) => {
    const problem = cause?.name === 'PasswordException' ? 'it has a password.' : `it is damaged (${messageOf(cause)})`;
    throw new TabwrightError('invalid', problem, { cause });
  });
  if (pdf.numPages > MOST_PAGES) throw new TabwrightError('limit', `it has more than ${MOST_PAGES} pages.`);
  const blocks: string[] = [];
  const blank: number[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { viewport, runs } = await uprightText(page);
    const lines = layOut([...runs, ...(await fieldRuns(page, viewport))]);
    if (!lines.length) blank.push(number);
    if (pdf.numPages > 1) blocks.push(`--- PDF page ${number} of ${pdf.numPages} ---`);
    blocks.push(...lines);
    page.cleanup();
  }
  const where = blank.length === pdf.numPages ? 'The PDF' : `PDF page ${blank.slice(0, 20).join(', ')}`;
  const missing = [
    blank.length > 0 && `${where} has no text; it may be a scan.`,
    lacksFont && 'Text in a Chinese, Japanese or Korean font that the PDF does not include is left out.',
  ]
    .filter(Boolean)
    .join(' ');
  return { blocks, ...(missing && { missing }) };
}

/** A wide table is often printed sideways, so the page is turned until most of its text is level. */
async function uprightText(page: PdfPage): Promise<{ viewport: Viewport; runs: TextRun[] }> {
  const content = await page.getTextContent();
  const turned = (degrees: number): { viewport: Viewport; runs: TextRun[] } => {
    const viewport = page.getViewport({ scale: 1, rotation: page.rotate + degrees });
    return { viewport, runs: textRuns(content, viewport) };
  };
  const isUpright = ({ runs }: { runs: TextRun[] }): boolean =>
    runs.reduce((sum, { text, isSlanted }) => sum + (isSlanted ? -text.length : text.length), 0) >= 0;
  const asShown = turned(0);
  return isUpright(asShown) ? asShown : ([90, 270].map(turned).find(isUpright) ?? asShown);
}

function textRuns({ items }: Awaited<ReturnType<PdfPage['getTextContent']>>, viewport: Viewport): TextRun[] {
  return items.flatMap((item) => {
    if (!('str' in item) || !item.str.trim()) return [];
    const [alongX, alongY, upX, upY, left, baseline] = item.transform;
    const [x, y] = viewport.convertToViewportPoint(left, baseline);
    const [nextX, nextY] = viewport.convertToViewportPoint(left + alongX, baseline + alongY);
    const isSlanted = Math.abs(nextY - y) > (nextX - x) / 10;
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
async function fieldRuns(page: PdfPage, viewport: Viewport): Promise<TextRun[]> {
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
  const level = onBaselines(runs.filter(({ isSlanted }) => !isSlanted)).sort((a, b) => a.y - b.y);
  const margin = level.reduce((least, { x }) => Math.min(least, x), Number.POSITIVE_INFINITY);
  const lines: TextRun[][] = [];
  for (const run of level) {
    const line = lines.at(-1);
    const first = line?.[0];
    if (line && first && run.y - first.y < Math.max(run.size, first.size) / 2) line.push(run);
    else lines.push([run]);
  }
  const slanted = runs.filter(({ isSlanted }) => isSlanted).map(({ text }) => text);
  let written: WrittenLine[] = [];
  for (const columnWidth of COLUMN_WIDTHS) {
    written = lines.map((line) => lineText(line, margin, columnWidth));
    if (!written.some(({ isPushed }) => isPushed)) break;
  }
  return [...written.map(({ text }) => text), ...slanted];
}

/** Puts small raised or lowered text on the line of the run that it follows: `$24^95`, `1st`, `101_2`. */
function onBaselines(runs: TextRun[]): TextRun[] {
  let base: TextRun | undefined;
  return runs.map((run) => {
    const lift = base ? (base.y - run.y) / base.size : 0;
    const follows = base && run.size < 0.9 * base.size && Math.abs(run.x - base.x - base.width) < base.size / 4;
    if (!base || !follows || Math.abs(lift) < 0.15 || Math.abs(lift) > 0.7) {
      base = run;
      return run;
    }
    const sign = !/^[-+−]?\d/.test(run.text) ? '' : lift > 0 ? '^' : /\d$/.test(base.text) ? '_' : '';
    return { ...run, y: base.y, text: sign + run.text };
  });
}

interface WrittenLine {
  text: string;
  /** What comes before one of its runs takes more columns than it has. */
  isPushed?: boolean;
}

function lineText(runs: TextRun[], margin: number, columnWidth: number): WrittenLine {
  runs.sort((a, b) => a.x - b.x);
  if (runs.filter(({ isRightToLeft }) => isRightToLeft).length * 2 > runs.length)
    return {
      text: runs
        .map(({ text }) => text)
        .reverse()
        .join(' '),
    };
  let line = '';
  let isPushed = false;
  let previous: TextRun | undefined;
  for (const run of runs) {
    // Bold is sometimes made by drawing the same text again, a hair to the side.
    if (previous?.text === run.text && run.x - previous.x < previous.width / 4) continue;
    const gap = run.x - (previous ? previous.x + previous.width : margin);
    const column = Math.min(WIDEST_LINE, Math.round((run.x - margin) / columnWidth));
    isPushed ||= previous !== undefined && gap > run.size && line.length + 2 > column + COLUMN_SLACK;
    if (gap > run.size) line = `${line}  `.padEnd(column);
    else if (previous && gap > run.size / 8) line += ' ';
    line += run.text;
    previous = run;
  }
  return { text: line, isPushed };
}

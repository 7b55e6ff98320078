// The text that a model reads, made from an observation's data. Nothing reads it back.
import { describeTransfer } from '../browser/downloads.ts';
import type {
  Change,
  LineMark,
  LinePart,
  Observation,
  Omitted,
  PageLine,
  ShownControl,
  ShownGroup,
} from '../core/observation.ts';
import { isControl, isHeading, isNotice } from '../core/page-text.ts';
import type { ScrollRoom } from '../core/page-tree.ts';
import { clip, plural, quote, squash } from '../core/text.ts';
import { withLinesFromText } from '../core/version-1-text.ts';
import { nameCover } from './element-identity.ts';
import { describeDialog, describeTabs, describeTool } from './header.ts';

export type UnrenderedPage = Omit<Observation, 'text' | 'elements'>;

export const HOW_TO_REACH = 'Use find, read or scroll to reach it.';
// Doubled spaces, and one between a tag and its punctuation; but not those inside a quoted value.
const SPARE_SPACE = /(= "(?:[^"\\]|\\.)*")| (?= )|(?<=\] *) (?=[.,;:)])/g;

export function renderPage(page: UnrenderedPage): string {
  return [...renderHeader(page), '', renderBody(page)].join('\n');
}

export function renderBody({ lines = [], dialog, problem, omitted }: UnrenderedPage): string {
  const content = dialog ? describeDialog(dialog) : (problem ?? renderLines(lines));
  return [content || '(the page is empty)', ...(omitted ? renderOmitted(omitted) : [])].join('\n');
}

/** False for a caller's observer that wrote or edited the text itself, as it may to hide something. */
export function isRendered(observation: Observation): boolean {
  return observation.lines !== undefined && renderPage(observation) === observation.text;
}

/** The observation with lines that show what its text does. */
export function withLines(observation: Observation): Observation {
  return isRendered(observation) ? observation : withLinesFromText(observation);
}

/** Where this is, what else is open, and what has changed. */
export function renderHeader(page: UnrenderedPage): string[] {
  const { url, title, tabs = [], downloads, tools = [], scroll, overlay, change } = page;
  const lines = [
    title && `Title: ${clip(squash(title), 120)}`,
    `URL: ${clip(url, 200)}`,
    tabs.length > 1 && `Tabs: ${describeTabs(tabs)}`,
    downloads?.map(describeTransfer).join(' '),
    ...tools.map(describeTool),
    scroll && `Scrolls: ${describeRoom(scroll)}`,
    overlay && `The page is covered by ${nameCover(overlay)}.${describeUnlisted(page)}`,
    change && `Changed: ${describeChange(change)}`,
  ];
  return lines.flatMap((line) => (line ? [plain(line)] : []));
}

function describeUnlisted({ lines = [] }: UnrenderedPage): string {
  const count = lines.flatMap(({ cells }) => cells.flat()).filter(isUnlisted).length;
  return count ? ` Not listed: ${plural(count, 'control')} behind it.` : '';
}

function isUnlisted(part: LinePart): part is ShownControl {
  return isControl(part) && part.isUnlisted === true;
}

function describeChange({ kind, added, gone }: Change): string {
  if (kind !== 'content') return { navigated: 'navigated', pixels: 'pixels only', none: 'nothing' }[kind];
  const counts = [added.length && `${added.length} new`, gone.length && `${gone.length} gone`].filter(Boolean);
  return counts.join(', ') || 'text or values';
}

function renderOmitted(omitted: Omitted): string[] {
  const where = [omitted.above && 'above', omitted.below && 'below'].filter(Boolean).join(' and ');
  return [`Left out: more of the page ${where}. ${HOW_TO_REACH}`, ...renderOutline(omitted)];
}

export function renderOutline({ above = [], below = [] }: Omitted): string[] {
  return Object.entries({ above, below }).flatMap(([side, headings]) =>
    headings.length ? [`Headings ${side}: ${plain(headings.join(' | '))}`] : [],
  );
}

export function renderLines(lines: PageLine[]): string {
  const texts = lines.map(renderLine);
  // A group goes with the last of its lines.
  for (let index = lines.length - 1, nextDepth = 0; index >= 0; index--) {
    const { depth = 0, opens, cells = [] } = lines[index] ?? {};
    const isEmptied = opens && !opens.id && !cells.length && texts[index + 1] === '' && nextDepth <= depth;
    if (isEmptied) texts[index] = '';
    if (texts[index]) nextDepth = depth;
  }
  return texts.filter(Boolean).join('\n');
}

/** Empty for a line that has only controls behind an overlay. */
export function renderLine(line: PageLine): string {
  const { cells, marks, depth = 0, row, states, opens, gap } = line;
  if (gap) return '…';
  if (!opens && cells.some((parts) => parts.length) && cells.every((parts) => parts.every(isUnlisted))) return '';
  let text = cells
    .map((parts, cell) =>
      renderCell(
        parts,
        marks?.filter((mark) => mark.cell === cell),
      ),
    )
    .join(' | ');
  if (marks?.some(({ selected }) => selected)) text += ` (selected text: ${plain(quote(selectedIn(line), 160))})`;
  if (states) text += ` (${states.join(' ')})`;
  if (opens) text += ` ${renderGroup(opens)}`;
  const tidy = text.includes('"') ? text.replace(SPARE_SPACE, '$1') : text.replace(/ (?= )/g, '');
  const indented = tidy.replace(/^ +/, '').trimEnd().replaceAll('\u00a0', ' ');
  return `${'  '.repeat(depth)}${row ? '- ' : ''}${indented}`;
}

function renderCell(parts: LinePart[], marks: LineMark[] | undefined): string {
  if (!marks?.length) return parts.map((part) => renderPart(part, [])).join(' ');
  const marksOn = (index: number): LineMark[] => marks.filter(({ part }) => part === index);
  return [...parts, ''].map((part, index) => renderPart(part, marksOn(index))).join(' ');
}

function renderPart(part: LinePart, marks: LineMark[]): string {
  if (typeof part === 'string') return plain(withMarks(part, marks));
  if (isHeading(part)) return `${'#'.repeat(part.level)} ${plain(withMarks(part.text, marks))}`;
  const before = plain(withMarks('', marks));
  if (isNotice(part)) return before + part.notice;
  return before + (part.isUnlisted ? plain(`${part.name ?? ''} ${part.value ?? ''}`.trim()) : renderControl(part));
}

/** Such as `~~£48~~ £55 (red)`. */
function withMarks(text: string, marks: LineMark[]): string {
  let marked = '';
  let from = 0;
  for (const { start, end, struck, note, times } of marks) {
    const piece = text.slice(start, end);
    marked += text.slice(from, start) + (struck ? `~~${piece}~~` : piece);
    if (note) marked += ` (${note}${times ? ` x${times}` : ''})${/^[.,;:!?)]/.test(text.slice(end)) ? '' : ' '}`;
    from = end;
  }
  return marked + text.slice(from);
}

function selectedIn({ cells, marks = [] }: PageLine): string {
  const pieces = marks.flatMap(({ selected, cell, part, start, end }) => {
    const holder = cells[cell]?.[part] ?? '';
    const text = typeof holder === 'string' ? holder : isHeading(holder) ? holder.text : '';
    return selected ? text.slice(start, end) : [];
  });
  return pieces.join(' ');
}

/** Such as `[e4 textbox "Email" = "ann@example.test" required]`. */
export function renderControl(control: ShownControl): string {
  const { id, isNew, role, name, value, hint, look, selection, link, states, problem, options, moreOptions } = control;
  let tag = `[${id}${isNew ? ' new' : ''} ${role}`;
  if (name) tag += ` ${JSON.stringify(name)}`;
  if (value) tag += ` = ${JSON.stringify(value)}`;
  if (hint) tag += ` (${plain(hint)})`;
  if (look) tag += ` (${plain(look)})`;
  if (selection) tag += ` (selected text: ${plain(JSON.stringify(selection))})`;
  if (link) tag += ` ${link}`;
  if (states) tag += ` ${states.join(' ')}`;
  if (states?.includes('partial')) tag += ' (only the lines in view: scroll it for the rest)';
  if (problem) tag += `: ${JSON.stringify(problem)}`;
  if (options) tag += ` options: ${plain(options.join(' | '))}`;
  if (moreOptions) tag += ` | +${moreOptions} more`;
  return `${tag}]`;
}

function renderGroup({ id, isNew, role, name, scroll }: ShownGroup): string {
  const label = name ? `${role} ${JSON.stringify(name)}` : role;
  if (!id) return `${label}:`;
  return `[${id}${isNew ? ' new' : ''} ${label}${scroll ? ` scrolls ${describeRoom(scroll)}` : ''}]:`;
}

/** Such as `120px up, 900px down`; empty when there is nowhere to go. */
export function describeRoom(room: ScrollRoom): string {
  return Object.entries(room)
    .filter(([, pixels]) => pixels)
    .map(([way, pixels]) => `${pixels}px ${way}`)
    .join(', ');
}

/** Page text must not be able to pass for a tag. */
function plain(text: string): string {
  return text.replace(/\[(?=e\d+\b)/g, '(');
}

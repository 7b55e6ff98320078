// The text that a model reads, made from an observation's data. Nothing reads it back.
import { describeTransfer } from '../browser/downloads.ts';
import type {
  Change,
  LinePart,
  Observation,
  Omitted,
  PageLine,
  ShownControl,
  ShownGroup,
} from '../core/observation.ts';
import { isControl, isNotice } from '../core/page-text.ts';
import type { ScrollRoom } from '../core/page-tree.ts';
import { clip, squash } from '../core/text.ts';
import { withLinesFromText } from '../core/version-1-text.ts';
import { nameCover } from './element-identity.ts';
import { describeDialog, describeTabs } from './header.ts';

export type PageData = Omit<Observation, 'text' | 'elements'>;

export const HOW_TO_REACH = 'Use find, read or scroll to reach it.';
// Doubled spaces, and one between a tag and its punctuation; but not those inside a quoted value.
const SPARE_SPACE = /(= "(?:[^"\\]|\\.)*")| (?= )|(?<=\] *) (?=[.,;:)])/g;

export function renderPage(page: PageData): string {
  return [...renderHeader(page), '', renderBody(page)].join('\n');
}

export function renderBody({ lines = [], dialog, problem, omitted }: PageData): string {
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
export function renderHeader({ url, title, tabs = [], downloads, scroll, overlay, change }: PageData): string[] {
  const lines = [
    title && `Title: ${clip(squash(title), 120)}`,
    `URL: ${clip(url, 200)}`,
    tabs.length > 1 && `Tabs: ${describeTabs(tabs)}`,
    downloads?.map(describeTransfer).join(' '),
    scroll && `Scrolls: ${describeRoom(scroll)}`,
    overlay && `The page is covered by ${nameCover(overlay)}.`,
    change && `Changed: ${describeChange(change)}`,
  ];
  return lines.flatMap((line) => (line ? [plain(line)] : []));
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
  return lines.map(renderLine).join('\n');
}

export function renderLine({ cells, depth = 0, row, states, opens, gap }: PageLine): string {
  if (gap) return '…';
  let text = cells.map((parts) => parts.map(renderPart).join(' ')).join(' | ');
  if (states) text += ` (${states.join(' ')})`;
  if (opens) text += ` ${renderGroup(opens)}`;
  const tidy = text.includes('"') ? text.replace(SPARE_SPACE, '$1') : text.replace(/ (?= )/g, '');
  return `${'  '.repeat(depth)}${row ? '- ' : ''}${tidy.trim()}`;
}

function renderPart(part: LinePart): string {
  if (typeof part === 'string') return plain(part);
  if (isNotice(part)) return part.notice;
  return isControl(part) ? renderControl(part) : `${'#'.repeat(part.level)} ${plain(part.text)}`;
}

/** Such as `[e4 textbox "Email" = "ann@example.test" required]`. */
export function renderControl(control: ShownControl): string {
  const { id, isNew, role, name, value, hint, link, states, problem, options, moreOptions } = control;
  let tag = `[${id}${isNew ? ' new' : ''} ${role}`;
  if (name) tag += ` ${JSON.stringify(name)}`;
  if (value) tag += ` = ${JSON.stringify(value)}`;
  if (hint) tag += ` (${plain(hint)})`;
  if (link) tag += ` ${link}`;
  if (states) tag += ` ${states.join(' ')}`;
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

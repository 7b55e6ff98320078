// A page as `compactPrompt` shows it. Models are trained on this wording, so it shares none with perception/render.ts.
import type {
  Change,
  DialogInfo,
  DownloadInfo,
  LinePart,
  Observation,
  Omitted,
  PageLine,
  ShownControl,
  ShownGroup,
} from '../core/observation.ts';
import { folderOf, isControl, isNotice } from '../core/page-text.ts';
import type { ScrollRoom } from '../core/page-tree.ts';
import { clip, quote, squash } from '../core/text.ts';
import { compactText } from '../core/version-1-text.ts';
import { isRendered } from '../perception/render.ts';

/** A state that is not here is left out, since no trained model has seen it. */
const KNOWN_STATES = new Set([
  ...['checked', 'mixed', 'pressed', 'selected', 'active', 'current', 'expanded', 'collapsed', 'draggable', 'covered'],
  ...['required', 'readonly', 'invalid', 'disabled', 'filled', 'multiline', 'multiple'],
  ...['password', 'file', 'date', 'time', 'datetime-local', 'month', 'week', 'color'],
]);
const SPARE_SPACE = /(= "(?:[^"\\]|\\.)*")| (?= )|(?<=\] *) (?=[.,;:)])/g;

/**
 * Controls are written `[button "Pay" e2]`. A small model copies what follows a phrase far more readily than what
 * precedes it, so the id comes after the name. No other bracket is left that could pass for a tag.
 */
export function compactPage(page: Observation): string {
  if (!isRendered(page)) return compactText(page.text);
  const { lines = [], dialog, problem, omitted } = page;
  const obstacle = dialog ? dialogNotice(dialog) : problem;
  const folder = folderOf(page.url);
  const body = obstacle
    ? plain(obstacle)
    : lines
        .filter(isKnownLine)
        .map((line) => lineText(line, folder))
        .join('\n');
  return [
    ...header(page).map(plain),
    '',
    body || '(the page is empty)',
    ...(omitted ? footer(omitted).map(plain) : []),
  ].join('\n');
}

function header({ url, title, tabs = [], downloads, scroll, overlay, change }: Observation): string[] {
  const tabNames = tabs.map((tab) => `${tab.id} ${quote(tab.title || tab.url, 60)}${tab.active ? ' (active)' : ''}`);
  const cover = overlay && (overlay.name ? `${overlay.role} ${quote(overlay.name, 60)}` : `an unnamed ${overlay.role}`);
  return [
    title ? `Title: ${clip(squash(title), 120)}` : `URL: ${clip(url, 200)}`,
    tabs.length > 1 && `Tabs: ${tabNames.join(', ')}`,
    downloads?.map(downloadNotice).join(' '),
    scroll && `Scrolls: ${roomText(scroll)}`,
    cover && `The page is covered by ${cover}.`,
    change && `Changed: ${changeText(change)}`,
  ].flatMap((line) => line || []);
}

function footer({ above, below }: Omitted): string[] {
  const sides = Object.entries({ above, below }).filter(([, headings]) => headings);
  return [
    `Left out: more of the page ${sides.map(([side]) => side).join(' and ')}. Use find, read or scroll to reach it.`,
    ...sides.flatMap(([side, headings]) => (headings?.length ? `Headings ${side}: ${headings.join(' | ')}` : [])),
  ];
}

function changeText({ kind, added, gone }: Change): string {
  if (kind !== 'content') return { navigated: 'navigated', pixels: 'pixels only', none: 'nothing' }[kind];
  const counts = [added.length && `${added.length} new`, gone.length && `${gone.length} gone`];
  return counts.filter(Boolean).join(', ') || 'text or values';
}

function downloadNotice({ filename, saved, problem }: DownloadInfo): string {
  if (problem) return `The download of "${filename}" failed: ${problem}.`;
  return `${saved ? 'Downloaded' : 'Downloading'} "${filename}".`;
}

function dialogNotice({ type, message, defaultValue }: DialogInfo): string {
  const suggested = defaultValue ? ` (suggested: ${quote(defaultValue)})` : '';
  return `${type === 'alert' ? 'An' : 'A'} ${type} dialog is open: ${quote(message, 600)}${suggested}. Answer it with the dialog command.`;
}

/** A line may have nothing but marks, which no trained model has seen. */
function isKnownLine({ cells, marks, opens }: PageLine): boolean {
  return !marks || opens !== undefined || cells.some((parts) => parts.length > 0);
}

function lineText({ cells, depth = 0, row, states, opens, gap }: PageLine, folder: string): string {
  if (gap) return '…';
  const content = cells.map((parts) => parts.map((part) => partText(part, folder)).join(' ')).join(' | ');
  const text = [content, states?.includes('selected') && '(selected)', opens && groupText(opens)]
    .filter(Boolean)
    .join(' ');
  const tidy = text.includes('"') ? text.replace(SPARE_SPACE, '$1') : text.replace(/ (?= )/g, '');
  return `${'  '.repeat(depth)}${row ? '- ' : ''}${tidy.replace(/ [\u00a0\t]+/g, ' ').trim()}`;
}

function partText(part: LinePart, folder: string): string {
  if (typeof part === 'string') return plain(part);
  if (isNotice(part)) return part.notice;
  return isControl(part) ? controlText(part, folder) : `${'#'.repeat(part.level)} ${plain(part.text)}`;
}

function controlText(control: ShownControl, folder: string): string {
  const { value, hint, link, states = [], problem, options, moreOptions } = control;
  const details = [
    value && ` = ${JSON.stringify(value)}`,
    hint && ` (${hint})`,
    link && ` ${link.startsWith('./') ? folder + link.slice(2) : link}`,
    ...states.map((state) => KNOWN_STATES.has(state) && ` ${state}`),
    problem && `: ${JSON.stringify(problem)}`,
    options && ` options: ${options.join(' | ')}`,
    moreOptions && ` | +${moreOptions} more`,
  ];
  return `[${label(control)} ${control.id}${plain(details.filter(Boolean).join(''))}]`;
}

function groupText(group: ShownGroup): string {
  return group.scroll ? `[${label(group)} ${group.id} scrolls ${roomText(group.scroll)}]:` : `${plain(label(group))}:`;
}

function label({ isNew, role, name }: ShownControl | ShownGroup): string {
  return [isNew && 'new', role, name && JSON.stringify(name)].filter(Boolean).join(' ');
}

function roomText({ up, down, left, right }: ScrollRoom): string {
  const ways = Object.entries({ up, down, left, right }).filter(([, pixels]) => pixels);
  return ways.map(([way, pixels]) => `${pixels}px ${way}`).join(', ');
}

function plain(text: string): string {
  return text.replaceAll('[', '(');
}

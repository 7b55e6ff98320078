// Version 1 of an observation had text and elements but no lines. It is in stored runs, and is what a caller's own
// observer gives. This is the only code that reads such text, and it follows that version's wording, not today's.
import type { LinePart, Observation, PageLine, ShownControl } from './observation.ts';
import type { ScrollRoom } from './page-tree.ts';

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const TAG = String.raw`\[e\d+ (?:${QUOTED}|[^\]])*?\]`;
const TAG_OR_BAR = new RegExp(String.raw`(${TAG}|(?<=^| )\|(?= |$))`);
const TAG_PARTS = new RegExp(
  String.raw`^\[(e\d+)( new)? ([\w-]+)(?: (${QUOTED}))?(?: = (${QUOTED}))?(?: \((.*?)\)(?=[ \]]))?` +
    String.raw`(.*?)(?:: (${QUOTED}))?(?: options: (.*?)(?: \| \+(\d+) more)?)?\]$`,
);
const GROUP = new RegExp(String.raw`^(?:\[(e\d+)( new)? )?([a-z]+)(?: (${QUOTED}))?(?: scrolls ([^\]]*)\])?:$`);
const NOTICE =
  /^\((loading|not responding|nested too deeply to show|(the rest is )?not shown: .*|and \d+ more alike; .*)\)$/;
const BRACKET = /\[(?:(e\d+) ((?:new )?[\w-]+(?: "(?:[^"\\\n]|\\.)*")?))?/g;

/** The observation with the lines and the room to scroll that its text states. */
export function withLinesFromText(observation: Observation): Observation & { lines: PageLine[] } {
  const { text, truncated, dialog, elements = [] } = observation;
  const start = /^(Title|URL): /.test(text) ? text.indexOf('\n\n') : -1;
  const footer = truncated ? text.lastIndexOf('\nLeft out: ') : -1;
  const body = text.slice(start < 0 ? 0 : start + 2, footer < 0 ? undefined : footer);
  const states = new Map(elements.map((element) => [element.id, element.states ?? []]));
  const written = dialog || body === '(the page is empty)' ? [] : body.split('\n').filter((line) => line.trim());
  const room = /^Scrolls: (.*)/m.exec(text.slice(0, Math.max(0, start)))?.[1];
  return {
    ...observation,
    lines: written.map((line) => parseLine(line, states)),
    ...(room && { scroll: parseRoom(room) }),
  };
}

/** Such text as `compactPrompt` shows it: no address after a title, ids after names, and no other brackets. */
export function compactText(text: string): string {
  return text
    .replace(/(?<=^Title: .*)\nURL: .*/, '')
    .replace(BRACKET, (_, id?: string, label?: string) => (id ? `[${label} ${id}` : '('));
}

function parseLine(line: string, states: Map<string, string[]>): PageLine {
  if (line === '…') return { cells: [], gap: true };
  const [lead = '', indent = '', bullet] = /^( *)(- )?/.exec(line) ?? [];
  const place = { ...(indent && { depth: Math.ceil(indent.length / 2) }), ...(bullet && { row: true as const }) };
  const content = line.slice(lead.length);
  const [, id, isNew, role, name, room] = GROUP.exec(content) ?? [];
  if (role) {
    const label = { ...(id && { id }), ...(isNew && { isNew: true as const }), ...(name && { name: unquote(name) }) };
    return { ...place, cells: [], opens: { role, ...label, ...(room && { scroll: parseRoom(room) }) } };
  }
  const unmarked = content.replace(/ \(selected\)$/, '');
  const cells: LinePart[][] = [[]];
  for (const part of unmarked.split(TAG_OR_BAR).map((each) => each.trim())) {
    if (part === '|') cells.push([]);
    else if (part) cells.at(-1)?.push(parseControl(part, states) ?? parseText(part));
  }
  return { ...place, cells, ...(unmarked !== content && { states: ['selected'] }) };
}

function parseText(part: string): LinePart {
  if (NOTICE.test(part)) return { notice: part };
  const [, marks, text = ''] = /^(#{1,6})(?: (.*))?$/.exec(part) ?? [];
  return marks ? { level: marks.length, text } : part;
}

function parseControl(tag: string, known: Map<string, string[]>): ShownControl | undefined {
  const [, id, isNew, role, name, value, hint, rest = '', problem, options, more] = TAG_PARTS.exec(tag) ?? [];
  if (!id || !role) return undefined;
  const states = known.get(id)?.filter((state) => rest.includes(` ${state}`)) ?? [];
  const link = states.reduce((words, state) => words.replace(` ${state}`, ''), rest).trim();
  return {
    id,
    role,
    ...(isNew && { isNew: true }),
    ...(name && { name: unquote(name) }),
    ...(value && { value: unquote(value) }),
    ...(hint && { hint }),
    ...(link && { link }),
    ...(states.length > 0 && { states }),
    ...(problem && { problem: unquote(problem) }),
    ...(options !== undefined && { options: options.split(' | ') }),
    ...(more && { moreOptions: Number(more) }),
  };
}

function parseRoom(room: string): ScrollRoom {
  const pixels = (way: string): number => Number(new RegExp(String.raw`(\d+)px ${way}`).exec(room)?.[1] ?? 0);
  return { up: pixels('up'), down: pixels('down'), left: pixels('left'), right: pixels('right') };
}

function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}

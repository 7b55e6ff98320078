// Reads an observation's text back into the pieces that the page showed.
import type { Observation } from './observation.ts';
import { fold, squash } from './text.ts';

/** A run of text, a cell, a heading or a control's name. */
export interface Piece {
  text: string;
  /** `text`, `heading`, or a control's role. */
  role: string;
  /** A control's id. */
  id?: string;
  /** The index of its line. */
  line: number;
  /** The groups and frames that hold it, outermost first. */
  within: Array<{ role: string; name: string; indent: number }>;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const TAG = new RegExp(String.raw`(\[e\d+ (?:${QUOTED}|[^\]])*?\])`);
const TAG_PARTS = new RegExp(String.raw`^\[(e\d+)(?: new)? (\w+)(?: (${QUOTED}))?`);
const GROUP = new RegExp(String.raw`^(?:\[e\d+(?: new)? )?([a-z]+)(?: (${QUOTED}))?(?: scrolls [^\]]*\])?:$`);

export function piecesOf({ text, truncated, dialog }: Observation): Piece[] {
  if (dialog) return [];
  const start = text.indexOf('\n\n');
  const footer = truncated ? text.lastIndexOf('\nLeft out: ') : -1;
  const lines = text.slice(start < 0 ? 0 : start + 2, footer < 0 ? undefined : footer).split('\n');
  let within: Piece['within'] = [];
  return lines.flatMap((whole, line) => {
    const [lead = ''] = /^ *(- )?/.exec(whole) ?? [];
    const content = whole.slice(lead.length);
    if (content === '…' || content === '(the page is empty)') return [];
    within = within.filter(({ indent }) => indent < whole.search(/\S|$/));
    const [, role, name] = GROUP.exec(content) ?? [];
    if (!role) return piecesIn(content).map((piece) => ({ ...piece, line, within }));
    within = [...within, { role, name: unquote(name), indent: lead.length }];
    return [];
  });
}

function piecesIn(line: string): Array<Pick<Piece, 'text' | 'role' | 'id'>> {
  return line.split(TAG).flatMap((part) => {
    const [, id, role, name] = TAG_PARTS.exec(part) ?? [];
    if (id && role) return [{ text: unquote(name), role, id }];
    return part
      .replace(/ \(selected\)$/, '')
      .split(/(?<=^| )\|(?= |$)/)
      .map(squash)
      .map((text) => ({ text: text.replace(/^#{1,6}( |$)/, ''), role: /^#{1,6} /.test(text) ? 'heading' : 'text' }))
      .filter(({ text }) => text);
  });
}

function unquote(quoted = '""'): string {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}

/** The pieces that `page` shows and `other` does not, each once. */
export function piecesOnlyIn(page: Observation, other: Observation): Piece[] {
  const known = new Set(piecesOf(other).map(({ text }) => fold(text)));
  return piecesOf(page).filter(({ text }) => {
    const isNew = /[\p{L}\p{N}]/u.test(text) && !known.has(fold(text));
    known.add(fold(text));
    return isNew;
  });
}

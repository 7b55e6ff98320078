// Lays a tree out as lines of text: one per block or row, indented under its group.
import type { PageElement } from '../core/observation.ts';
import { ancestorsOf, type PageNode, type Snapshot } from './snapshot.ts';
import { ID, plain, type TagOptions, Tags } from './tags.ts';

export interface Line {
  /** With `ID` where each of `nodes` is named. */
  text: string;
  nodes: PageNode[];
  /** Pixels from the viewport: negative above it. */
  away: number;
  /** The element whose own content this is. */
  owner: PageNode;
}

/** Longer text is split, so that a budget can cut it. */
const LONGEST_LINE = 800;
const LONGEST_FLAT_ROW = 400;

export function linesOf(snapshot: Snapshot, options: Omit<TagOptions, 'url'> = {}, from = snapshot.root): Line[] {
  const layout = new LineLayout(
    new Tags({ url: snapshot.url, ...options }),
    snapshot.viewport.height,
    options.whole === true,
  );
  layout.block({ ...from, kind: 'block', span: undefined, children: [from] }, '');
  return layout.lines;
}

/** The final text of `lines`, given the elements of all their nodes in order. */
export function print(lines: Line[], elements: PageElement[], isNew?: (id: string) => boolean): string {
  let next = 0;
  const text = lines.map((line) => line.text).join('\n');
  return text.replaceAll(ID, () => {
    const id = elements[next++]?.id ?? '';
    return isNew?.(id) ? `${id} new` : id;
  });
}

export function isInDialog({ owner }: Line): boolean {
  return [owner, ...ancestorsOf(owner)].some((node) => node.role?.endsWith('dialog'));
}

class LineLayout {
  readonly lines: Line[] = [];
  #text = '';
  #nodes: PageNode[] = [];
  /** What the next line starts with, in place of its indent. */
  #bullet = '';

  constructor(
    private readonly tags: Tags,
    private readonly viewportHeight: number,
    private readonly whole: boolean,
  ) {}

  block(node: PageNode, indent: string): void {
    const first = this.lines.length;
    for (const child of this.whole ? node.children : withoutCrowds(node.children)) {
      if (typeof child === 'string') this.#write(child, node, indent);
      else if (child.kind === 'control' && !child.children.length) {
        this.#tag(child);
        if (this.#text.length > LONGEST_LINE) this.#flush(node, indent);
      } else {
        // The handle of a clickable block goes on that block's first line.
        if (!this.#isBareHandle()) this.#flush(node, indent);
        this.#element(child, indent);
      }
    }
    this.#flush(node, indent);
    if (node.span) this.#place(node, node.span, first);
  }

  #element(node: PageNode, indent: string): void {
    if (node.kind === 'heading' || (node.kind === 'row' && isFlat(node))) {
      if (node.kind === 'row') this.#bullet = `${indent}- `;
      this.#flatten(node);
      if (node.states) this.#text += ` (${node.states.join(' ')})`;
      this.#flush(node, indent);
    } else if (node.kind === 'row' && !startsWithRow(node)) {
      this.#bullet = `${indent}- `;
      this.block(node, `${indent}  `);
    } else if (node.kind === 'block' || node.kind === 'cell' || node.kind === 'row') this.block(node, indent);
    else {
      if (node.kind === 'control') this.#tag(node);
      else {
        const { text, hasId } = this.tags.group(node);
        this.#text += text;
        if (hasId) this.#nodes.push(node);
      }
      this.#flush(node, indent);
      this.block(node, `${indent}  `);
    }
  }

  #flatten(node: PageNode): void {
    if (node.kind === 'control') this.#tag(node);
    if (node.kind === 'heading') this.#text += `${'#'.repeat(node.level ?? 2)} `;
    const start = this.#text.length;
    const hasContent = (): boolean => this.#text.slice(start).trim() !== '' && !this.#isBareHandle();
    let cells = 0;
    let afterBlock = false;
    for (const child of node.children) {
      const isBlock = typeof child !== 'string' && child.kind !== 'control';
      const isBlank = typeof child === 'string' && !child.trim();
      const separates =
        isBlock && child.kind === 'cell' ? cells++ > 0 : (isBlock || afterBlock) && !isBlank && hasContent();
      if (separates) this.#text += node.kind === 'heading' ? ' ' : ' | ';
      if (typeof child === 'string') this.#text += plain(child).replaceAll('\n', ' ');
      else this.#flatten(child);
      if (!isBlank) afterBlock = isBlock;
    }
  }

  #isBareHandle(): boolean {
    return this.#nodes.length === 1 && this.#text.trim() === `[${ID} clickable]`;
  }

  #tag(node: PageNode): void {
    this.#text += ` ${this.tags.control(node)} `;
    this.#nodes.push(node);
  }

  #write(text: string, owner: PageNode, indent: string): void {
    if (text.length + this.#text.length < LONGEST_LINE && !text.includes('\n')) {
      this.#text += plain(text);
      return;
    }
    for (const [piece] of text.matchAll(PIECES)) {
      if (piece === '\n' || this.#text.length + piece.length > LONGEST_LINE) this.#flush(owner, indent);
      if (piece !== '\n') this.#text += plain(piece);
    }
  }

  #flush(owner: PageNode, indent: string): void {
    const text = this.#text.includes('"') ? this.#text.replace(SPARE_SPACE, '$1') : this.#text.replace(/ (?= )/g, '');
    if (text.trim()) {
      this.lines.push({
        text: (this.#bullet || indent) + text.trim(),
        nodes: this.#nodes,
        away: this.#nodes[0]?.away ?? owner.away,
        owner,
      });
      this.#bullet = '';
      this.#nodes = [];
    }
    this.#text = '';
  }

  /** Bare text in a very tall block has no position of its own, so it is given one from its neighbours or its share. */
  #place(node: PageNode, [top, bottom]: [number, number], first: number): void {
    const lines = this.lines.slice(first);
    const allOwn = lines.every((line) => line.owner === node);
    lines.forEach((line, index) => {
      if (line.owner !== node || line.nodes.length) return;
      const y = top + ((bottom - top) * index) / lines.length;
      line.away =
        allOwn || !index ? Math.min(y, 0) + Math.max(y - this.viewportHeight, 0) : (lines[index - 1]?.away ?? 0);
    });
  }
}

const PIECES = /\n|[^\n]{1,400}(?=\s|$)|[^\n]{1,400}/gu;
// Doubled spaces, and one between a tag and its punctuation; but not those inside a quoted value.
const SPARE_SPACE = /(= "(?:[^"\\]|\\.)*")| (?= )|(?<=\] *) (?=[.,;:)])/g;

const CROWD = 40;
const SHOWN_OF_CROWD = 3;

/** Hundreds of shapes that nothing tells apart, as in a heat map, would use up the budget and say nothing. */
function withoutCrowds(children: PageNode['children']): PageNode['children'] {
  if (children.length < CROWD) return children;
  const isShape = (child: string | PageNode): child is PageNode =>
    typeof child === 'object' && child.role === 'clickable' && !child.states && !child.children.length;
  const shapes = children.filter(isShape);
  const crowd = shapes.filter(({ name }) => name === shapes[shapes.length >> 1]?.name);
  if (crowd.length < CROWD || children.some((child) => typeof child === 'string' && child.trim())) return children;
  const hidden = new Set<string | PageNode>(crowd.slice(SHOWN_OF_CROWD));
  return [...children.filter((child) => !hidden.has(child)), ` (and ${hidden.size} more alike; read lists them)`];
}

/** Such a row only lays others out. */
function startsWithRow({ children: [first] }: PageNode): boolean {
  return typeof first === 'object' && (first.kind === 'row' || first.kind === 'group' || startsWithRow(first));
}

/** Whether a row reads well on one line. */
function isFlat(row: PageNode): boolean {
  const isTabular = (node: PageNode): boolean =>
    node.children.some((child) => typeof child !== 'string' && child.kind === 'cell');
  let room = isTabular(row) ? LONGEST_LINE : LONGEST_FLAT_ROW;
  // A form is easier to read with a field to a line.
  let fields = 0;
  const fits = (node: PageNode): boolean => {
    let rows = 0;
    return node.children.every((child) => {
      room -= typeof child === 'string' ? child.length : (child.name?.length ?? 0) + 12;
      if (typeof child === 'string') return room > 0;
      if (/^(textbox|combobox|checkbox|radio)$/.test(child.role ?? '') && ++fields > 2 && !isTabular(row)) return false;
      if (child.kind === 'group' || child.kind === 'frame' || (child.kind === 'row' && ++rows > 1 && !isTabular(row)))
        return false;
      return room > 0 && fits(child);
    });
  };
  return fits(row);
}

// Lays a tree out as lines: one per block or row, nested under its group.
import type { PageElement, PageLine } from '../core/observation.ts';
import { relabel } from '../core/page-text.ts';
import type { Mark } from '../core/page-tree.ts';
import { LineDraft } from './line-draft.ts';
import { ancestorsOf, type PageNode, type Snapshot } from './snapshot.ts';
import { Tags } from './tags.ts';

/** A line before it is known whether it will be shown, and so before its controls have ids. */
export interface Line {
  content: PageLine;
  /** The elements that need an id, in reading order. */
  nodes: PageNode[];
  /** Pixels from the viewport: negative above it. */
  away: number;
  /** The element whose own content this is. */
  owner: PageNode;
}

/** Longer text is split, so that a budget can cut it. */
const LONGEST_LINE = 800;
const LONGEST_FLAT_ROW = 400;

/** With `whole`, values, lists of options and crowds of shapes are given in full. */
export function linesOf(snapshot: Snapshot, { whole = false } = {}, from = snapshot.root): Line[] {
  const layout = new LineLayout(new Tags(snapshot.url, whole), snapshot.viewport.height, whole);
  layout.block({ ...from, kind: 'block', span: undefined, children: [from] }, 0);
  return layout.lines;
}

/** The lines as they are shown, given the elements of all their nodes in order. */
export function withIds(lines: Line[], elements: PageElement[]): PageLine[] {
  let next = 0;
  return lines.map(({ content }) => relabel(content, () => ({ id: elements[next++]?.id ?? '' })));
}

export function isInDialog({ owner }: Line): boolean {
  return [owner, ...ancestorsOf(owner)].some((node) => node.role?.endsWith('dialog'));
}

class LineLayout {
  readonly lines: Line[] = [];
  #draft = new LineDraft();
  /** The depth of the row that the next line starts. */
  #rowDepth: number | undefined;
  /** Those of a row that takes several lines, which its first line shows. */
  #rowStates: string[] | undefined;

  constructor(
    private readonly tags: Tags,
    private readonly viewportHeight: number,
    private readonly whole: boolean,
  ) {}

  block(node: PageNode, depth: number): void {
    const first = this.lines.length;
    const crowd = this.whole ? undefined : crowdIn(node);
    for (const [index, child] of node.children.entries()) {
      if (typeof child === 'string') this.#write(child, node, depth, node.marks?.get(index));
      else if (crowd?.has(child)) continue;
      else if (child.notice) this.#draft.addNotice(child.children.join(''));
      else if (child.kind === 'control' && !child.children.length) {
        this.#tag(child);
        if (this.#draft.length > LONGEST_LINE) this.#flush(node, depth);
      } else {
        // The handle of a clickable block goes on that block's first line, and so does an icon before it.
        if (!this.#draft.isBareHandle && (!this.#draft.isOnlyNotes || child.kind !== 'block')) this.#flush(node, depth);
        this.#element(child, depth);
      }
    }
    if (crowd) this.#draft.addNotice(`(and ${crowd.size} more alike; read lists them)`);
    this.#noteStates(node);
    this.#flush(node, depth);
    if (node.span) this.#place(node, node.span, first);
  }

  #element(node: PageNode, depth: number): void {
    if (node.kind === 'heading' || (node.kind === 'row' && isFlat(node))) {
      if (node.kind === 'row') this.#rowDepth = depth;
      this.#flatten(node, true);
      this.#flush(node, depth, node.states && { states: node.states });
    } else if (node.kind === 'row' && !startsWithRow(node)) {
      this.#rowDepth = depth;
      this.#rowStates = node.states;
      this.block(node, depth + 1);
    } else if (node.kind === 'block' || node.kind === 'cell' || node.kind === 'row') this.block(node, depth);
    else if (node.kind === 'control') {
      this.#tag(node);
      this.#flush(node, depth);
      this.block(node, depth + 1);
    } else {
      const opens = this.tags.group(node);
      if (opens.id) this.#draft.nodes.push(node);
      this.#flush(node, depth, { opens });
      this.block(node, depth + 1);
    }
  }

  #flatten(node: PageNode, isWholeLine = false): void {
    const draft = this.#draft;
    if (node.kind === 'control') this.#tag(node);
    if (node.kind === 'heading') draft.addHeading(node.level ?? 2);
    const start = draft.things;
    const hasContent = (): boolean => draft.things > start && !draft.isBareHandle;
    let cells = 0;
    let afterBlock = false;
    for (const [index, child] of node.children.entries()) {
      const isBlock = typeof child !== 'string' && child.kind !== 'control';
      const isBlank = typeof child === 'string' && !child.trim();
      const separates =
        isBlock && child.kind === 'cell' ? cells++ > 0 : (isBlock || afterBlock) && !isBlank && hasContent();
      if (separates && node.kind === 'heading') draft.addText(' ');
      else if (separates) {
        draft.endCell();
        draft.things++;
      }
      if (typeof child === 'string') draft.addText(child.replaceAll('\n', ' '), node.marks?.get(index));
      else if (child.notice) draft.addNotice(child.children.join(''));
      else this.#flatten(child);
      if (!isBlank) afterBlock = isBlock;
    }
    if (!isWholeLine) this.#noteStates(node, true);
  }

  /** A control has its states in its tag, and a row that starts a line at that line's end. */
  #noteStates({ kind, states }: PageNode, withinLine = false): void {
    if (states && (kind === 'block' || kind === 'cell' || (kind === 'row' && withinLine)))
      this.#draft.addText('', { note: states.join(' ') });
  }

  #tag(node: PageNode): void {
    this.#draft.addControl(this.tags.control(node), node);
  }

  #write(text: string, owner: PageNode, depth: number, mark: Mark | undefined): void {
    if (!text || (text.length + this.#draft.length < LONGEST_LINE && !text.includes('\n'))) {
      this.#draft.addText(text, mark);
      return;
    }
    for (const [piece] of text.matchAll(PIECES)) {
      if (piece === '\n' || this.#draft.length + piece.length > LONGEST_LINE) this.#flush(owner, depth);
      if (piece !== '\n') this.#draft.addText(piece, mark);
    }
  }

  #flush(owner: PageNode, depth: number, ending?: Pick<PageLine, 'states' | 'opens'>): void {
    const draft = this.#draft;
    const hasContent = draft.things > 0 || draft.marks.length > 0;
    if (!draft.length && !hasContent && !ending) return;
    this.#draft = new LineDraft();
    if (!hasContent && !ending) return;
    if (hasContent) draft.endCell();
    const content: PageLine = { cells: draft.cells, ...(this.#rowStates && { states: this.#rowStates }), ...ending };
    if (draft.marks.length) content.marks = draft.marks;
    if (this.#rowDepth ?? depth) content.depth = this.#rowDepth ?? depth;
    if (this.#rowDepth !== undefined) content.row = true;
    const { offset } = draft.nodes[0] ?? owner;
    if (offset !== undefined) content.offset = offset;
    this.lines.push({ content, nodes: draft.nodes, away: draft.nodes[0]?.away ?? owner.away, owner });
    this.#rowDepth = this.#rowStates = undefined;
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

const CROWD = 40;
const SHOWN_OF_CROWD = 3;

/** Hundreds of shapes that nothing tells apart, as in a heat map, would use up the budget. These are all but the first few. */
function crowdIn({ children }: PageNode): Set<PageNode> | undefined {
  if (children.length < CROWD) return undefined;
  const isShape = (child: string | PageNode): child is PageNode =>
    typeof child === 'object' && child.role === 'clickable' && !child.states && !child.children.length;
  const shapes = children.filter(isShape);
  const crowd = shapes.filter(({ name }) => name === shapes[shapes.length >> 1]?.name);
  if (crowd.length < CROWD || children.some((child) => typeof child === 'string' && child.trim())) return undefined;
  return new Set(crowd.slice(SHOWN_OF_CROWD));
}

/** Such a row only lays others out. */
function startsWithRow({ children: [first] }: PageNode): boolean {
  return typeof first === 'object' && (first.kind === 'row' || first.kind === 'group' || startsWithRow(first));
}

const INDENTED_LINE = /\n[\u00a0\t]/;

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
      if (typeof child === 'string') return room > 0 && !INDENTED_LINE.test(child);
      if (/^(textbox|combobox|checkbox|radio)$/.test(child.role ?? '') && ++fields > 2 && !isTabular(row)) return false;
      if (child.kind === 'group' || child.kind === 'frame' || (child.kind === 'row' && ++rows > 1 && !isTabular(row)))
        return false;
      return room > 0 && fits(child);
    });
  };
  return fits(row);
}

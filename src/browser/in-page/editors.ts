// The text of an editor that draws its own lines.
import type { TreeNode } from '../../core/page-tree.ts';
import { fact } from './facts.ts';
import { descendants, lineage } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { listensFor } from './registry.ts';
import { isElement, wordsOf } from './structure.ts';

/** Its lines as they are written, blank ones and indentation included. */
export function editorText(nodes: TreeNode[]): string {
  const lines: string[] = [];
  let line = '';
  const endLine = (): void => {
    // The break that ends a block starts no line of its own.
    if (/[^ ]/.test(line)) lines.push(line.replace(/\n *$/, ''));
    line = '';
  };
  const add = (node: TreeNode): void => {
    if (!isElement(node)) line += wordsOf(node);
    else if (node.kind === 'control') line += node.name ?? '';
    else {
      endLine();
      node.children.forEach(add);
      endLine();
    }
  };
  nodes.forEach(add);
  endLine();
  const text = lines.join('\n').replace(/^ +| +$/gm, '');
  return text.trim() ? text.replaceAll('\u00a0', ' ').replace(/^\n+|\s+$/g, '') : '';
}

/** Whether a code editor shows signs of drawing only the lines that are in view. */
export const drawsOnlyPart = fact((editor: HTMLElement): boolean => {
  if (editor.isContentEditable && !/mono|courier|consol|menlo/i.test(styleOf(editor).fontFamily)) return false;
  const lines = drawnLinesOf(editor);
  if (!lines) return false;
  const slack = 5 * lines.lineHeight;
  const drawnHeight = lines.bottom - lines.top;
  // Room is kept for the lines that are not drawn.
  if (lines.top - editor.getBoundingClientRect().top > slack) return true;
  const holders = [...lineage(editor)].slice(0, 7);
  const frame = holders.find(
    (at) => at !== document.body && styleOf(at).overflowY !== 'visible' && at.clientHeight < 10 * innerHeight,
  );
  const view = Math.max(frame?.clientHeight ?? innerHeight, drawnHeight);
  if (frame && /auto|scroll/.test(styleOf(frame).overflowY) && frame.scrollHeight - view > slack) {
    const lengthOf = ({ textContent }: Element): number => textContent?.length ?? 0;
    // A pane of the page's own is long for the sake of its other content.
    if (lengthOf(frame) < 1.2 * lengthOf(editor) + 100 && drawnHeight > frame.clientHeight / 2) return true;
  }
  if (editor.offsetHeight - view > Math.max(slack, view)) return true;
  // It scrolls by the wheel alone, and its lines fill it.
  const bottom = frame?.getBoundingClientRect().bottom ?? Number.POSITIVE_INFINITY;
  return holders.some((at) => listensFor(at, 'wheel')) && lines.bottom > bottom - lines.lineHeight;
});

function drawnLinesOf(editor: Element): { top: number; bottom: number; lineHeight: number } | undefined {
  const range = document.createRange();
  let lines: { top: number; bottom: number; lineHeight: number } | undefined;
  for (const node of descendants(editor)) {
    if (!(node instanceof Text) && !(node instanceof HTMLBRElement)) continue;
    range.selectNode(node);
    const { top, bottom, height } = range.getBoundingClientRect();
    if (!height || (node.parentElement && styleOf(node.parentElement).visibility !== 'visible')) continue;
    lines = {
      top: Math.min(top, lines?.top ?? top),
      bottom: Math.max(bottom, lines?.bottom ?? bottom),
      lineHeight: Math.min(height, lines?.lineHeight ?? height),
    };
  }
  return lines;
}

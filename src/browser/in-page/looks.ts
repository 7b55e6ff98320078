// What a control shows that its name and value do not say.
import type { MarkedText, TreeElement, TreeNode } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { parseColour, signalOf } from './colours.ts';
import { checked } from './facts.ts';
import { letteringOf, nameInDiagram, offsetOf, shapeOf } from './graphics.ts';
import { plainWords } from './names.ts';
import { FIELD_ROLES } from './roles.ts';
import { hasTwin, isElement, textOf } from './structure.ts';
import { addStates } from './styled-states.ts';
import type { Visit } from './visit.ts';

const MOST_NOTES = 6;

/** Keeps the marks in a control's `content`, which its name takes the place of. A shape with no name is given one. */
export function addLook(node: TreeElement, visit: Visit, content: TreeNode[]): void {
  const marked = markedIn(content);
  const wordsWith = (mark: 'struck' | 'selected'): string =>
    squash(marked.map((piece) => (piece[mark] ? piece.text : ' ')).join(''));
  if (FIELD_ROLES.has(node.role ?? '')) {
    if (wordsWith('selected') && node.value?.includes(wordsWith('selected'))) node.selection = wordsWith('selected');
    return;
  }
  // A checkbox often draws its tick all the time, and only colours it when it is checked.
  if (visit.element.matches('input,[role=checkbox][aria-checked],[role=switch][aria-checked]')) return;
  const text = squash(textOf(content, ' '));
  const notes = marked.flatMap(({ text: piece, note, minor, symbol }) => {
    if (symbol)
      return piece === node.name || visit.element.hasAttribute('aria-checked') ? [] : squash(`${piece} ${note ?? ''}`);
    return note && !piece && !minor ? note : [];
  });
  if (!text && nameShape(node, visit)) return;
  const struck = wordsWith('struck');
  if (struck && struck === text) addStates(node, ['struck']);
  else if (struck) notes.push(`struck: ${struck}`);
  const fill = node.role === 'button' && signalOf(parseColour(visit.background));
  if (fill) notes.push(`on ${fill}`);
  if (/grab|move/.test(visit.cursor) || node.states?.includes('draggable')) notes.push(offsetOf(visit));
  notes.push(letteringOf(visit));
  const look = notes.filter(Boolean).slice(0, MOST_NOTES).join(', ');
  if (look) node.look = look;
}

function markedIn(nodes: TreeNode[], found: MarkedText[] = []): MarkedText[] {
  for (const node of nodes) {
    if (typeof node === 'string') continue;
    if (isElement(node)) markedIn(node.children, found);
    else found.push(node);
  }
  return found;
}

/** Returns whether the control is a shape. */
function nameShape(node: TreeElement, visit: Visit): boolean {
  const { element, role } = visit;
  const isDrawn = element instanceof SVGElement;
  // A button's background is no part of what it says, unless that is all there is to it.
  const isPatch = !element.firstElementChild && !visit.worded && visit.style.backgroundImage === 'none';
  const shape = isDrawn || (isPatch && role !== 'cell') ? shapeOf(visit) : undefined;
  const word = plainWords(element);
  const isUnnamed = node.name === word;
  const label = isUnnamed && checked(() => nameInDiagram(visit));
  if (label) node.name = label;
  if (!shape) return false;
  const { colour, kind, place } = shape;
  const isKnownByColour = isUnnamed && !label && (isDrawn || !word || hasTwin(element));
  if (isKnownByColour) node.name = `${colour} ${kind}`;
  const look = isKnownByColour ? `${word} ${place}` : `${colour} ${kind} ${place}`;
  if (squash(look)) node.look = squash(look);
  return true;
}

// Turns a visited element into what the tree says of it: a control, a piece of structure, or only its content.
import type { TreeElement, TreeKind, TreeNode } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { describeControl } from './controls.ts';
import { drawsOnlyPart, editorText } from './editors.ts';
import { fact, restsOn } from './facts.ts';
import { graphicNote, isIconSized } from './graphics.ts';
import { areasOf } from './image-maps.ts';
import { accessories, accessoryName, ownPartOf, treatmentOf } from './implicit-controls.ts';
import { addLook } from './looks.ts';
import { type Box, boxOf } from './measures.ts';
import { ariaName, controlOf, labelsOf } from './names.ts';
import type { Placed } from './occlusion.ts';
import { findElement, keyOf, listensFor } from './registry.ts';
import { CONTROL_ROLES, FIELD_ROLES, isNativeField, roleOf } from './roles.ts';
import { scrollRoomOf } from './scrolling.ts';
import { selectorOf } from './selector.ts';
import { controlsIn, hasOwnField, isContent, isElement, kindOf, LONGEST_NAME, textOf } from './structure.ts';
import { addStates, styledStatesOf } from './styled-states.ts';
import { columnsOf } from './tables.ts';
import { distanceOf } from './viewport-range.ts';
import { intersect, isDrawn, overlaps } from './visibility.ts';
import type { Visit } from './visit.ts';

const NOTE_BREAK = '\n';
const MOST_NOTES = 1_000;
const TAG_CHARACTERS = 24;
const LONGEST_DESTINATION = 16;

export class TreeBuilder {
  readonly controls: Placed[] = [];
  /** The characters that tags add to the page's own text. */
  overhead = 0;
  /** Fields that are in the tree already, themselves or through their label. */
  readonly #fields = new Set<Element>();

  constructor(private readonly viewport: Box) {}

  emit(visit: Visit, out: TreeNode[]): void {
    const { element, tag, role, children } = visit;
    if (tag === 'iframe' || tag === 'frame') {
      const name = ariaName(element) || element.title || element.getAttribute('name') || '';
      if (visit.visible) out.push(this.#place({ ...this.#node('frame', visit), name }, visit.box, element));
      return;
    }
    if (tag === 'label' && this.#label(visit, out)) return;
    if (role === 'row') this.#fillSpans(visit);
    const isCaptioned = role === 'img' || role === 'progressbar' || tag === 'svg';
    const caption = isCaptioned ? captionOf(element, role) : '';
    const isWordless = tag === 'svg' || tag === 'img' || (!element.firstElementChild && !children.some(isContent));
    const note = isWordless && !isNativeField(element) && (!caption || tag === 'img' || visit.drawing === visit);
    const graphic = note ? graphicNote(visit) : undefined;
    if (graphic) children.unshift(graphic);

    if (CONTROL_ROLES.has(role) ? this.#declared(visit, out) : this.#undeclared(visit, out)) return;
    if (caption && visit.visible) children.push(` ${caption} `);
    if (tag === 'img' && element.hasAttribute('usemap') && visit.visible)
      children.push(...areasOf(element).flatMap((area) => this.#control(visit, 'link', area) ?? []));
    this.#structure(visit, out);
  }

  /** Takes in controls that an earlier walk made. Refuses them if a label has since come to stand in for one. */
  adopt(controls: Placed[], overhead: number): boolean {
    const fields = controls.filter(({ element }) => element.localName === 'input');
    if (fields.some(({ element }) => this.#fields.has(element))) return false;
    for (const { element } of fields) this.#fields.add(element);
    this.controls.push(...controls);
    this.overhead += overhead;
    return true;
  }

  #structure(visit: Visit, out: TreeNode[]): void {
    const { element, tag, role, display, children } = visit;
    const first = children.find(isContent);
    if (first === undefined) return void this.#blank(visit, out);
    const scroll = visit.innerClip === visit.clip ? undefined : scrollRoomOf(element);
    const kind = scroll ? 'group' : kindOf(element, role, display, children);
    if (!kind) {
      if (!visit.flows) out.push(' ');
      for (const child of children) out.push(child);
      if (!visit.flows) out.push(' ');
      return;
    }
    // A block that only wraps another adds nothing.
    const isBlock = isElement(first) && first.kind !== 'control' && !first.notice;
    if (kind === 'block' && isBlock && children.findLast(isContent) === first) {
      for (const child of children) if (typeof child === 'object' || child === NOTE_BREAK) out.push(child);
      return;
    }

    // Measuring is the dearest thing that a walk does, and a box with no text of its own lies where its content does.
    const hasText = children.some((child) => !isElement(child) && isContent(child));
    const node = this.#node(kind, visit, hasText || kind === 'group' || !isElement(first) ? undefined : first.away);
    if (hasText && visit.box.bottom - visit.box.top > 2 * this.viewport.bottom)
      node.span = [visit.box.top, visit.box.bottom];
    const [only] = node.children;
    if (node.children.length === 1 && isElement(only) && only.kind === 'block' && only.children.every(isElement))
      node.children = only.children;
    if (kind === 'heading') node.level = Number(element.getAttribute('aria-level') ?? tag[1]) || 2;
    if (kind === 'group') {
      Object.assign(node, { role: role || 'pane', name: groupName(element, first), scroll });
      // A legend has just been said as the name.
      if (isElement(first) && first.kind === 'block' && isOnlyText(first) && squash(textOf([first], '')) === node.name)
        node.children = node.children.filter((child) => child !== first);
    }
    if (kind === 'row' && role !== 'row' && role !== 'listitem') node.guessed = true;
    if (tag === 'th' || (kind === 'cell' && element.role === 'columnheader')) node.header = true;
    if (kind === 'row' || kind === 'cell') addStates(node, declaredStatesOf(element));
    out.push(node);
  }

  /** A cell with nothing to see still takes its column, though in a row of boxes it may have no height. */
  keepCell(visit: Visit, out: TreeNode[]): void {
    const { box, clip, parent } = visit;
    const isInColumn = parent?.shown && overlaps({ ...parent.box, left: box.left, right: box.right }, clip);
    if (visit.shown || isInColumn) out.push(this.#node('cell', visit));
  }

  /** An element with no words still keeps its place in a table or an editor, and passes on its spaces and notes. */
  #blank(visit: Visit, out: TreeNode[]): void {
    const { role, children, display } = visit;
    const isInline = visit.flows || display.startsWith('inline');
    if (role === 'cell') this.keepCell(visit, out);
    else if (!isInline && visit.isEditorLine) out.push({ ...this.#node('block', visit), children: ['\n'] });
    else if (isInline) {
      for (const child of children) out.push(child);
      if (!visit.flows && !children.length) out.push(' ');
    } else {
      const notes = children.filter((child) => typeof child === 'object');
      // An icon goes with the words beside it, but a whole line of them is apart from the next.
      const edge = notes.length && !isIconSized(visit.box) ? NOTE_BREAK : ' ';
      out.push(...(notes.length ? [edge, ...notes.slice(0, MOST_NOTES), edge] : [edge]));
    }
  }

  /** Puts a cell wherever one from the left or from above reaches, so that the others stay in their columns. */
  #fillSpans(visit: Visit): void {
    const columns = columnsOf(visit.element);
    if (!columns) return;
    const cells = new Map(visit.children.filter(isElement).map((cell) => [findElement(cell.key), cell]));
    const away = distanceOf(visit.box, this.viewport.bottom);
    const filled = columns.map((column): TreeElement => {
      if (column instanceof Element)
        return cells.get(findElement(keyOf(column))) ?? { kind: 'cell', key: keyOf(column), away, children: [] };
      const note = `as ${column.from}`;
      return {
        kind: 'cell',
        key: 0,
        away,
        continues: keyOf(column.cell),
        children: [{ kind: 'text', text: '', note }],
      };
    });
    if ([...cells.values()].every((cell) => filled.includes(cell)))
      visit.children.splice(0, visit.children.length, ...filled);
  }

  #node(kind: TreeKind, visit: Visit, away = distanceOf(visit.box, this.viewport.bottom)): TreeElement {
    return { kind, key: keyOf(visit.element), away, children: tidy(visit.children) };
  }

  #place(node: TreeElement, box: Box, element: Element): TreeElement {
    this.controls.push({ element, box, node });
    this.overhead += TAG_CHARACTERS;
    return node;
  }

  #declared(visit: Visit, out: TreeNode[]): boolean {
    const drawn = visit.children.some(isContent) || visit.visible;
    const hasStandIn = this.#fields.has(visit.element);
    if (hasStandIn) restsOn();
    return drawn && !hasStandIn && this.#emitControl(visit, visit.role, out);
  }

  /** A control's accessories follow it, and are called after it. */
  #emitControl(visit: Visit, role: string, out: TreeNode[]): boolean {
    const parts = FIELD_ROLES.has(role) ? [] : takeAccessories(visit.children);
    const control = this.#control(visit, role);
    if (!control) return false;
    for (const part of parts) {
      accessories.delete(part);
      if (control.name && !part.name?.includes(control.name)) part.name += ` ${control.name}`;
    }
    const { display } = visit;
    if (display.startsWith('inline') || display === 'contents') out.push(control, ...parts);
    else out.push({ kind: 'block', key: control.key, away: control.away, children: [control, ...parts] });
    return true;
  }

  /** `element` differs from the visited one when a label stands in for its hidden field, or a picture for its areas. */
  #control(visit: Visit, role: string, element = visit.element): TreeElement | undefined {
    const isOwn = element === visit.element;
    const children = isOwn ? visit.children : [];
    const inner = controlsIn(children);
    const isField = FIELD_ROLES.has(role);
    const isEditor = isField && element.isContentEditable;
    // A wrapper that claims a field's role around a real field would be the same control twice.
    if (isField && !isEditor && hasOwnField(children)) return undefined;
    const isWritten = role === 'textbox' && children.length > 0;
    const text = isWritten ? editorText(children) : isField ? textOf(children, '\n') : squash(textOf(children, ' '));
    // Whatever only looks clickable inside a control is a part of it.
    const nests = !isEditor && inner.some((control) => control.role !== 'clickable');
    const whole = !nests && (isField || text.length <= LONGEST_NAME);
    const away = distanceOf(visit.box, this.viewport.bottom);
    const node: TreeElement = {
      kind: 'control',
      key: keyOf(element),
      away,
      children: whole ? [] : tidy(children),
      role,
    };
    describeControl(node, element, whole ? text : squash(textOf(children, ' ', 1)));
    if (isOwn && whole) addLook(node, visit, children);
    if (isOwn) addStates(node, styledStatesOf(visit, node));
    if (isWritten && text && drawsOnlyPart(element)) addStates(node, ['partial']);
    if (isOwn && visit.reworded && !isField && !ariaName(element)) node.selector ??= selectorOf(element);
    if (whole) this.overhead += (node.name?.length ?? 0) - text.length;
    if (node.href) this.overhead += destinationLength(element);
    if (element.localName === 'input') this.#fields.add(element);
    return this.#place(node, intersect(visit.box, visit.clip), element);
  }

  /** Returns whether the element has been emitted as a control. */
  #undeclared(visit: Visit, out: TreeNode[]): boolean {
    const { element, children } = visit;
    const name = accessoryName(visit);
    if (name) {
      const part = { ...this.#handle(visit), name, selector: selectorOf(element) };
      accessories.add(part);
      out.push(this.#place(part, visit.box, element));
      return true;
    }
    const treatment = treatmentOf(visit, this.viewport);
    if (treatment === 'textbox' || treatment === 'clickable') return this.#emitControl(visit, treatment, out);
    if (typeof treatment === 'object') for (const item of treatment.items) this.#offer(item, element);
    else if (treatment) {
      const handle = this.#handle(visit);
      if (treatment === 'named handle') {
        const content = children.splice(0);
        describeControl(handle, element, squash(textOf(content, ' ')));
        addLook(handle, visit, content);
        addStates(handle, styledStatesOf(visit, handle));
      }
      children.unshift(this.#place(handle, visit.box, element));
    }
    return false;
  }

  #handle(visit: Visit): TreeElement {
    return { ...this.#node('control', visit), role: 'clickable', name: '', children: [] };
  }

  /** Makes a control of an item that its container listens for: in the place of its words, if it has only a few. */
  #offer(item: TreeElement, container: Element): void {
    const element = findElement(item.key);
    if (!element || controlsIn(item.children).some(({ key }) => key === item.key)) return;
    const own = ownPartOf(item);
    const words = own.every((part) => typeof part === 'string') ? squash(own.join('')) : '';
    const name = words.length <= LONGEST_NAME ? words : '';
    const handle: TreeElement = {
      kind: 'control',
      key: item.key,
      away: item.away,
      children: [],
      role: 'clickable',
      name,
    };
    if (name) [handle.states, item.states] = [item.states, undefined];
    if (listensFor(container, 'press') && listensFor(container, 'drop')) addStates(handle, ['draggable']);
    item.children.splice(0, name ? own.length : 0, this.#place(handle, boxOf(element), element));
  }

  /** A label's words are its field's name, so they are not said twice; and it stands in for a field that is hidden. */
  #label(visit: Visit, out: TreeNode[]): boolean {
    const { children } = visit;
    const field = controlOf(visit.element as HTMLLabelElement);
    if (!field || !isNativeField(field) || !visit.visible) return false;
    // Whichever of a hidden field's labels is come upon first stands in for it.
    if (!isDrawn(field)) for (const other of [field, ...labelsOf(field)]) restsOn(other);
    if (!this.#fields.has(field) && !controlsIn(children).some(({ key }) => key === keyOf(field)) && !isDrawn(field)) {
      const merged = /^(checkbox|radio|file)$/.test(field.type) && this.#control(visit, roleOf(field), field);
      if (!merged) return false;
      if (field.type !== 'file' && merged.name) merged.selector = 'label';
      if (!children.length) addLook(merged, visit, children);
      children.unshift(merged);
    }
    const renamed = visit.worded || hasAriaName(field);
    const isStruck = children.some((child) => typeof child === 'object' && !isElement(child) && child.struck);
    if (renamed || isStruck || textOf(children, ' ').length > 2 * LONGEST_NAME) this.#structure(visit, out);
    else
      for (const control of controlsIn(children))
        if (control.role !== 'clickable') out.push(inLineWith(visit, control));
    return true;
  }
}

const hasAriaName = fact((field: Element) => field.matches('[aria-label],[aria-labelledby]'));

/** Takes the accessories out of a control's content, unless they are all that it shows. */
function takeAccessories(children: TreeNode[]): TreeElement[] {
  const parts = controlsIn(children).filter((control) => accessories.has(control));
  if (!parts.length || squash(textOf(children, ' ')) === squash(textOf(parts, ' '))) return [];
  const remove = (nodes: TreeNode[]): void => {
    const kept = nodes.filter((node) => !isElement(node) || !accessories.has(node));
    nodes.splice(0, nodes.length, ...kept);
    for (const node of kept) if (isElement(node)) remove(node.children);
  };
  remove(children);
  return parts;
}

function isOnlyText({ children }: TreeElement): boolean {
  return !children.some(isElement);
}

function declaredStatesOf(element: Element): string[] {
  if (!element.hasAttributes()) return [];
  const states = ['selected', 'checked', 'disabled'].filter(
    (state) => element.getAttribute(`aria-${state}`) === 'true',
  );
  if ((element.getAttribute('aria-current') ?? 'false') !== 'false') states.push('current');
  const order = element.getAttribute('aria-sort');
  return order === 'ascending' || order === 'descending' ? [...states, order] : states;
}

/** A low guess at what a tag says of where its link leads. Within the page, that is nothing. */
function destinationLength(link: Element): number {
  const written = link.getAttribute('href') ?? '';
  return Math.min(LONGEST_DESTINATION, `${written}#`.indexOf('#'));
}

function inLineWith({ display }: Visit, control: TreeElement): TreeElement {
  const inline = display.startsWith('inline') || display === 'contents';
  return inline ? control : { kind: 'block', key: control.key, away: control.away, children: [control] };
}

/** Space beside a block or another space says nothing, and is most of what a page's source has between its tags. */
function tidy(nodes: TreeNode[]): TreeNode[] {
  const kept: TreeNode[] = [];
  nodes.forEach((node, index) => {
    const [before, after] = [kept.at(-1), nodes[index + 1]];
    const isBetweenText = before !== undefined && after !== undefined && !isElement(before) && !isElement(after);
    if (node !== ' ' || (isBetweenText && before !== ' ')) kept.push(node);
  });
  return kept;
}

function captionOf(element: Element, role: string): string {
  if (role !== 'progressbar') return ariaName(element) || squash(element.getAttribute('alt') ?? '');
  const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value');
  const most = element.getAttribute('aria-valuemax') ?? (element as Partial<HTMLProgressElement>).max ?? 100;
  return value ? `(progress ${value} of ${most})` : '';
}

function groupName(element: Element, first: TreeNode): string {
  const titled = isElement(first) && (first.kind === 'heading' || element.firstElementChild?.matches('legend,caption'));
  return ariaName(element) || (titled ? squash(textOf([first], ' ')) : '');
}

// Turns a visited element into what the tree says of it: a control, a piece of structure, or only its content.
import type { TreeElement, TreeKind, TreeNode } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { describeControl } from './controls.ts';
import { areasOf } from './image-maps.ts';
import { treatmentOf } from './implicit-controls.ts';
import { ariaName, Labels } from './names.ts';
import type { Placed } from './occlusion.ts';
import { keyOf } from './registry.ts';
import { CONTROL_ROLES, FIELD_ROLES, isNativeField, roleOf } from './roles.ts';
import { scrollRoomOf } from './scrolling.ts';
import { controlsIn, hasOwnField, isContent, kindOf, LONGEST_NAME, textOf } from './structure.ts';
import { distanceOf } from './viewport-range.ts';
import { type Box, isDrawn } from './visibility.ts';
import type { Visit } from './visit.ts';

const TAG_CHARACTERS = 24;
const LONGEST_DESTINATION = 16;

export class TreeBuilder {
  readonly controls: Placed[] = [];
  /** The characters that tags add to the page's own text. */
  overhead = 0;
  readonly #labels = new Labels();
  /** Fields that are in the tree already, themselves or through their label. */
  readonly #fields = new Set<Element>();

  constructor(private readonly viewport: Box) {}

  emit(visit: Visit, out: TreeNode[]): void {
    const { element, tag, role, children } = visit;
    if (tag === 'iframe' || tag === 'frame') {
      const name = ariaName(element) || element.title || element.getAttribute('name') || '';
      if (visit.visible) out.push(this.#place({ ...this.#node('frame', visit), name }, visit, element));
      return;
    }
    if (tag === 'label' && this.#label(visit, out)) return;

    const control = CONTROL_ROLES.has(role) ? this.#declared(visit) : this.#undeclared(visit);
    if (control) return void out.push(inLineWith(visit, control));
    if (role === 'img' || role === 'progressbar' || tag === 'svg') {
      const caption = captionOf(element, role);
      if (caption && visit.visible) children.push(` ${caption} `);
    }
    if (tag === 'img' && element.hasAttribute('usemap') && visit.visible)
      children.push(...areasOf(element).flatMap((area) => this.#control(visit, 'link', area) ?? []));
    this.#structure(visit, out);
  }

  #structure(visit: Visit, out: TreeNode[]): void {
    const { element, tag, role, display, children } = visit;
    const first = children.find(isContent);
    if (first === undefined) {
      if (role === 'cell' && visit.shown) out.push(this.#node('cell', visit));
      else if (children.length || !visit.flows) out.push(' ');
      return;
    }
    const scroll = visit.innerClip === visit.clip ? undefined : scrollRoomOf(element, visit.style);
    const kind = scroll ? 'group' : kindOf(element, role, display, children);
    if (!kind) {
      if (!visit.flows) out.push(' ');
      for (const child of children) out.push(child);
      if (!visit.flows) out.push(' ');
      return;
    }
    // A block that only wraps another adds nothing.
    if (
      kind === 'block' &&
      typeof first === 'object' &&
      first.kind !== 'control' &&
      children.findLast(isContent) === first
    ) {
      return void out.push(first);
    }

    // Measuring is the dearest thing that a walk does, and a box with no text of its own lies where its content does.
    const hasText = children.some((child) => typeof child === 'string' && isContent(child));
    const node = this.#node(
      kind,
      visit,
      hasText || kind === 'group' || typeof first === 'string' ? undefined : first.away,
    );
    if (hasText && visit.box.bottom - visit.box.top > 2 * this.viewport.bottom)
      node.span = [visit.box.top, visit.box.bottom];
    const [only] = node.children;
    if (
      node.children.length === 1 &&
      typeof only === 'object' &&
      only.kind === 'block' &&
      only.children.every((child) => typeof child === 'object')
    )
      node.children = only.children;
    if (kind === 'heading') node.level = Number(element.getAttribute('aria-level') ?? tag[1]) || 2;
    if (kind === 'group') {
      Object.assign(node, { role: role || 'pane', name: groupName(element, first), scroll });
      // A legend has just been said as the name.
      if (typeof first === 'object' && first.kind === 'block' && squash(first.children.join('')) === node.name)
        node.children = node.children.filter((child) => child !== first);
    }
    if (kind === 'row' && role !== 'row' && role !== 'listitem') node.guessed = true;
    if (kind === 'row' && element.getAttribute('aria-selected') === 'true') node.states = ['selected'];
    out.push(node);
  }

  #node(kind: TreeKind, visit: Visit, away = distanceOf(visit.box, this.viewport.bottom)): TreeElement {
    return { kind, key: keyOf(visit.element), away, children: tidy(visit.children) };
  }

  #place(node: TreeElement, { box }: Visit, element: Element): TreeElement {
    this.controls.push({ element, box, node });
    this.overhead += TAG_CHARACTERS;
    return node;
  }

  #declared(visit: Visit): TreeElement | undefined {
    const drawn = visit.children.some(isContent) || visit.visible;
    return drawn && !this.#fields.has(visit.element) ? this.#control(visit, visit.role) : undefined;
  }

  /** `element` differs from the visited one when a label stands in for its hidden field, or a picture for its areas. */
  #control(visit: Visit, role: string, element = visit.element): TreeElement | undefined {
    const children = element === visit.element ? visit.children : [];
    const inner = controlsIn(children);
    const isField = FIELD_ROLES.has(role);
    const isEditor = isField && element.isContentEditable;
    // A wrapper that claims a field's role around a real field would be the same control twice.
    if (isField && !isEditor && hasOwnField(children)) return undefined;
    const text = isField ? textOf(children, '\n') : squash(textOf(children, ' '));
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
    describeControl(node, element, whole ? text : squash(textOf(children, ' ', 1)), this.#labels);
    if (whole) this.overhead += (node.name?.length ?? 0) - text.length;
    if (node.href) this.overhead += destinationLength(element);
    if (element.localName === 'input') this.#fields.add(element);
    return this.#place(node, visit, element);
  }

  #undeclared(visit: Visit): TreeElement | undefined {
    const treatment = treatmentOf(visit, this.viewport.right);
    if (treatment === 'textbox' || treatment === 'clickable') return this.#control(visit, treatment);
    if (!treatment) return undefined;
    const { element, children } = visit;
    const handle: TreeElement = { ...this.#node('control', visit), role: 'clickable', name: '', children: [] };
    if (treatment === 'named handle')
      describeControl(handle, element, squash(textOf(children.splice(0), ' ')), this.#labels);
    children.unshift(this.#place(handle, visit, element));
    return undefined;
  }

  /** A label's words are its field's name, so they are not said twice; and it stands in for a field that is hidden. */
  #label(visit: Visit, out: TreeNode[]): boolean {
    const { children } = visit;
    const field = (visit.element as HTMLLabelElement).control;
    if (!field || !isNativeField(field) || !visit.visible) return false;
    if (!this.#fields.has(field) && !controlsIn(children).some(({ key }) => key === keyOf(field)) && !isDrawn(field)) {
      const merged = /^(checkbox|radio|file)$/.test(field.type) && this.#control(visit, roleOf(field), field);
      if (!merged) return false;
      if (field.type !== 'file' && merged.name) merged.selector = 'label';
      children.unshift(merged);
    }
    const renamed = visit.worded || field.hasAttribute('aria-label') || field.hasAttribute('aria-labelledby');
    if (renamed || textOf(children, ' ').length > 2 * LONGEST_NAME) this.#structure(visit, out);
    else
      for (const control of controlsIn(children))
        if (control.role !== 'clickable') out.push(inLineWith(visit, control));
    return true;
  }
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
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index] as TreeNode;
    if (
      node !== ' ' ||
      (typeof kept.at(-1) === 'string' && kept.at(-1) !== ' ' && typeof nodes[index + 1] === 'string')
    )
      kept.push(node);
  }
  return kept;
}

function captionOf(element: Element, role: string): string {
  if (role !== 'progressbar') return ariaName(element) || squash(element.getAttribute('alt') ?? '');
  const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value');
  const most = element.getAttribute('aria-valuemax') ?? (element as Partial<HTMLProgressElement>).max ?? 100;
  return value ? `(progress ${value} of ${most})` : '';
}

function groupName(element: Element, first: TreeNode): string {
  const titled =
    typeof first === 'object' && (first.kind === 'heading' || element.firstElementChild?.matches('legend,caption'));
  return ariaName(element) || (titled ? squash(textOf([first], ' ')) : '');
}

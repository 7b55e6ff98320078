// States that a page shows by styling alone: through a class or data attribute that names one, or by how an item looks beside its peers.
import type { TreeElement, TreeNode } from '../../core/page-tree.ts';
import { blend, chromaOf, colourDistance, hueOf, parseColour, type Rgba } from './colours.ts';
import { fact } from './facts.ts';
import { ornamentOf } from './generated-content.ts';
import { styledIconNote } from './graphics.ts';
import { findElement } from './registry.ts';
import { FIELD_ROLES } from './roles.ts';
import { isContent, isElement, isShort } from './structure.ts';
import { backdropOf, restingStyleOf } from './visibility.ts';
import type { ChildSpan, Visit } from './visit.ts';

const STATE_CLASS =
  /(?:^|(?<!\b(?:not|non|no|un|has|with|can))[-_])(active|selected|checked|chosen|disabled)(?:$|__)|^(?:is-|.*--)?(current)$/;
const STATE_ATTRIBUTE = /^data-(active|selected|checked|current|disabled)(=true|=)$|^data-state=(\w+)$/;
const STATE_VALUES: Record<string, string> = { on: 'pressed', chosen: 'selected' };
const CHOSEN = /^(active|selected|checked|current|pressed)$/;
const PAINT = /color|background|border|opacity|weight|shadow|outline/;
/** A block with more text than this is a panel, not an item. */
const LONGEST_ITEM = 80;
const MOST_KINDS = 12;
/** Under this difference in colour, two items look alike at a glance. */
const FAINTEST = 0.06;

const isPointedOut = fact((element: Element) => element.matches(':hover,:focus-visible'));
const isInUse = fact((element: Element) => element.matches(':hover,:focus-within'));

/** What a style sheet can tell an element by. Ids and other values that only name it are left out. */
function hooksOf(element: Element): string {
  if (!element.hasAttributes()) return '';
  let hooks = '';
  for (const name of element.getAttributeNames()) {
    if (name !== 'class' && name !== 'style' && !name.startsWith('data-')) continue;
    const value = element.getAttribute(name) ?? '';
    if (name === 'class') hooks += ` ${value}`;
    else if (name === 'style' ? PAINT.test(value) : /^([a-z]{0,12}|[01])$/.test(value))
      hooks += ` ${name}=${value.replaceAll(' ', '')}`;
  }
  return hooks;
}

function statesNamedIn(hooks: string): string[] {
  if (!/active|selected|checked|chosen|current|disabled|=on\b/i.test(hooks)) return [];
  return hooks.split(/\s+/).flatMap((hook) => {
    // A utility class such as `disabled:opacity-50` only says how that state would look.
    if (/[:[]/.test(hook)) return [];
    const pattern = hook.includes('=') ? STATE_ATTRIBUTE : STATE_CLASS;
    const match = pattern.exec(hook.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase());
    const word = match?.[1] ?? match?.at(-1) ?? '';
    const state = STATE_VALUES[word] ?? word;
    return CHOSEN.test(state) || state === 'disabled' ? state : [];
  });
}

export function addStates(node: TreeElement, states: string[]): void {
  if (states.length) node.states = [...new Set([...(node.states ?? []), ...states])];
}

/** What a control's own classes, its cursor and the elements around it say of it. */
export function styledStatesOf(visit: Visit, node: TreeElement): string[] {
  const { element, cursor } = visit;
  const isStated =
    FIELD_ROLES.has(node.role ?? '') ||
    visit.tag === 'input' ||
    node.states?.some((state) => CHOSEN.test(state)) ||
    element.matches('[aria-checked],[aria-pressed],[aria-selected]');
  const states = statesNamedIn(hooksOf(element)).filter((state) => state === 'disabled' || !isStated);
  if (visit.inert) states.push('inert');
  else if (cursor === 'not-allowed' || visit.inDisabled || refusesPointer(visit)) states.push('disabled');
  else if (isFaded(visit) && !states.includes('disabled') && !node.states?.includes('disabled')) states.push('dimmed');
  return states;
}

/** A whole layer may let the pointer through to what lies under it, and a field may leave it to its label. */
function refusesPointer({ style, parent, dimmed, role }: Visit): boolean {
  if (style.pointerEvents !== 'none') return false;
  return dimmed || (/^(link|button)$/.test(role) && parent?.style.pointerEvents !== 'none');
}

function isFaded({ dimmed, role, style }: Visit): boolean {
  return dimmed || (role !== 'link' && /opacity\(0\.[0-6]|grayscale\(1\)/.test(style.filter));
}

/** A child that can be chosen among others: a control, a row, or a short block. */
interface Item {
  span: ChildSpan;
  /** What takes its states. */
  node: TreeElement;
  /** Where else its look may be set: the link in a list item, or the first cell of a row. */
  face: Element | null;
  hooks: string;
}

/** Gives states to the children of an element that show them by their styling. */
export function markItems(visit: Visit): void {
  const { spans, children } = visit;
  const peers = new Map<string, Item[]>();
  for (const span of spans) {
    const node = soleElementIn(children.slice(span.start, span.end));
    if (!node || (spans.length === 1 && node.kind !== 'row')) continue;
    const item = itemOf(span, node);
    if (!item) continue;
    // A word and an icon beside it are not two choices of one kind.
    const kind = `${span.visit.tag} ${item.node.role ?? item.node.kind} ${item.node.selector === undefined}`;
    const others = peers.get(kind);
    if (others) others.push(item);
    else peers.set(kind, [item]);
  }
  for (const items of peers.values()) {
    if (items.length === 1 && items[0]?.node.kind === 'block') continue;
    for (const { span, node, hooks } of items)
      if (hooks && (node.kind !== 'control' || findElement(node.key) !== span.visit.element))
        addStates(node, statesNamedIn(hooksOf(span.visit.element)));
    const compared = differ(items) ? items : byPaint(items);
    if (!differ(compared)) continue;
    markOrnaments(items);
    if (!items.some(({ node }) => isChosen(node))) markStandouts(compared, visit);
  }
}

function differ(items: Item[]): boolean {
  return items.some(({ hooks }) => hooks !== items[0]?.hooks);
}

/** A rule may also pick one of a few buttons by its id or its place, which no hook of its own shows. */
function byPaint(items: Item[]): Item[] {
  const isFew = items.length > 2 && items.length <= MOST_KINDS;
  if (!isFew || !/^(button|tab|clickable)$/.test(items[0]?.node.role ?? '')) return [];
  return items
    .filter(({ span }) => !isPointedOut(span.visit.element))
    .map((item) => ({ ...item, hooks: item.span.visit.background + item.span.visit.ink }));
}

function groupByHooks(items: Item[]): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.get(item.hooks)?.push(item) ?? groups.set(item.hooks, [item]);
  return [...groups.values()];
}

/** Notes the icons that a style sheet gives to some items and not to others, as in a list of what a plan includes. */
function markOrnaments(items: Item[]): void {
  // An empty cell has been looked at already.
  const groups = groupByHooks(items.filter(({ node }) => node.kind === 'control' || node.children.some(isContent)));
  if (groups.length > MOST_KINDS) return;
  const ornaments = groups.map(([first]) => first && ornamentOf(first.span.visit.element));
  const kinds = new Set(ornaments.map((ornament) => ornament && ornament.drawing + ornament.colour));
  // In a menu, each entry has an icon of its own.
  if (kinds.size < 2 || (items[0]?.node.kind === 'control' && ornaments.filter(Boolean).length > 1)) return;
  groups.forEach((alike, index) => {
    const ornament = ornaments[index];
    if (!ornament) return;
    for (const { span, node } of alike) {
      const icon = styledIconNote(span.visit.element, ornament.drawing, ornament.colour);
      if (node.kind !== 'control') node.children.unshift(icon, ' ');
      else if (!node.states?.length && !node.selector) node.look ??= icon.note;
    }
  });
}

function isChosen({ states, children }: TreeElement): boolean {
  const first = children.find(isElement);
  return states?.some((state) => CHOSEN.test(state)) || (first !== undefined && isChosen(first));
}

function soleElementIn(nodes: TreeNode[]): TreeElement | undefined {
  const content = nodes.filter(isContent);
  const [only] = content;
  return content.length === 1 && only && isElement(only) ? only : undefined;
}

function itemOf(span: ChildSpan, node: TreeElement): Item | undefined {
  const { element } = span.visit;
  let inner: TreeElement | undefined = node;
  while (inner && inner.kind !== 'control' && inner.kind !== 'group') inner = soleElementIn(inner.children);
  if (inner?.kind === 'control') {
    if (FIELD_ROLES.has(inner.role ?? '') || /checkbox|radio|switch/.test(inner.role ?? '')) return undefined;
    const own = findElement(inner.key);
    const face = own && own !== element ? own : null;
    return { span, node: inner, face, hooks: hooksOf(element) + (face ? hooksOf(face) : '') };
  }
  // A row of headings is not one of the rows under it.
  if (
    node.kind === 'row' &&
    node.children.filter(isElement).every(({ header }) => header) &&
    node.children.some(isElement)
  )
    return undefined;
  const isItem =
    node.kind === 'row' || node.kind === 'cell' || (node.kind === 'block' && isShort([node], LONGEST_ITEM));
  return isItem ? { span, node, face: element.firstElementChild, hooks: hooksOf(element) } : undefined;
}

interface Look {
  /** Of its background, its text and its border, and then the same of its face. */
  colours: Rgba[];
  opacity: number;
  /** Whether it is bold, underlined, shadowed, outlined, or has a thick or a strong border. */
  accents: boolean[];
  /** How strongly all that draws the eye. */
  emphasis: number;
}

interface LookGroup {
  look: Look;
  items: Item[];
}

const MOST_LOOKS = 40;

/** Styles are read only where the markup differs, which is quick, and passes over stripes and the pointer's own highlight. */
function markStandouts(all: Item[], holder: Visit): void {
  const items = all.filter(({ node }) => !node.states?.includes('disabled'));
  const [first] = items;
  if (!first || first.node.kind === 'cell') return;
  const byHooks = groupByHooks(items);
  // Boxes that are neither controls nor a list are peers only if most of them are written alike.
  const isLoose = first.node.kind === 'block' || first.node.guessed;
  if (isLoose && !byHooks.some(({ length }) => length > items.length / 2)) return;

  const backdrop = blend(parseColour(backdropOf(holder.element)));
  const groups: LookGroup[] = [];
  for (const alike of byHooks) {
    const sample = alike.find(({ span }) => !isInUse(span.visit.element));
    // Where each is written in its own way, only the pointer may have set this one apart.
    if (!sample && items.length > 2 && byHooks.length === items.length) continue;
    const look = lookOf(sample ?? alike[0] ?? first, backdrop);
    const group = groups.find((other) => looksAlike(other.look, look));
    if (group) group.items = group.items.concat(alike);
    else if (groups.push({ look, items: alike }) > MOST_LOOKS) return;
  }
  if (groups.length > 1 && !isStriped(groups, items)) markGroups(groups);
}

function markGroups(groups: LookGroup[]): void {
  const [usual, ...others] = groups.sort(
    (a, b) => b.items.length - a.items.length || b.look.opacity - a.look.opacity || a.look.emphasis - b.look.emphasis,
  );
  if (!usual) return;
  const mark = ({ items, look }: LookGroup, states: string[]): void => {
    const hue = look.colours
      .map(hueOf)
      .find((own, index) => own && groups.some((other) => hueIn(other, index) !== own));
    for (const { node } of items)
      addStates(node, hue && !`${node.name} ${node.look}`.includes(hue) ? [...states, hue] : states);
  };
  // In a palette each has its own colour, and the chosen one has a ring or an accent that the others lack.
  const rest = others.reduce((count, { items }) => count + items.length, 0);
  const hasNoUsual = usual.items.length === 1 ? others.length > 1 : others.length > 3 && rest >= 2 * usual.items.length;
  if (hasNoUsual) {
    const isAlone = (group: LookGroup, index: number): boolean =>
      groups.every((other) => other.look.accents[index] === (other === group));
    for (const group of groups)
      mark(group, group.look.accents.some((_, at) => isAlone(group, at)) ? ['highlighted'] : []);
    return;
  }
  for (const other of others) {
    if (other.look.opacity < usual.look.opacity - 0.1) {
      // A control says for itself whether it is faded, and why.
      for (const { node } of other.items) if (node.kind !== 'control') addStates(node, ['dimmed']);
    } else if (other.look.emphasis >= usual.look.emphasis) mark(other, ['highlighted']);
    else if (isOnlyFainter(other.look, usual.look)) mark(other, ['dimmed']);
    else mark(usual, ['highlighted']);
  }
}

function hueIn({ look }: LookGroup, index: number): string {
  const colour = look.colours[index];
  return colour ? hueOf(colour) : '';
}

/** Whether its text has faded, rather than the others having gained a fill, a border or an accent. */
function isOnlyFainter(look: Look, usual: Look): boolean {
  const contrast = ({ colours: [, , , ground, ink] }: Look): number =>
    ground && ink ? colourDistance(ground, ink) : 0;
  return contrast(look) < 0.7 * contrast(usual);
}

function isStriped(groups: LookGroup[], items: Item[]): boolean {
  const stripe = new Set(groups[0]?.items);
  const startsWithIt = items[0] !== undefined && stripe.has(items[0]);
  const alternates = items.every((item, index) => stripe.has(item) === (startsWithIt === (index % 2 === 0)));
  return groups.length === 2 && items.length > 3 && items[0]?.node.kind === 'row' && alternates;
}

function lookOf({ span, face }: Item, backdrop: Rgba): Look {
  const look: Look = { colours: [], opacity: 1, accents: [], emphasis: 0 };
  let under = backdrop;
  for (const element of [span.visit.element, face ?? span.visit.element]) {
    const read = restingStyleOf(element);
    const ground = blend(parseColour(read('backgroundColor')), under);
    const ink = blend(parseColour(read('color')), ground);
    const side = (['Bottom', 'Left', 'Top'] as const).find((each) => read(`border${each}Width`) !== '0px');
    const border = side ? blend(parseColour(read(`border${side}Color`)), ground) : ground;
    const accents = [
      Number(read('fontWeight')) >= 600,
      read('textDecorationLine').includes('underline'),
      read('boxShadow') !== 'none',
      /solid|dashed|dotted/.test(read('outlineStyle')),
      side !== undefined && Number.parseFloat(read(`border${side}Width`)) > 2,
      side !== undefined && colourDistance(blend(parseColour(read(`border${side}Color`)), under), under) > 0.5,
    ];
    look.colours.push(ground, ink, border);
    look.accents.push(...accents);
    look.opacity = Math.min(look.opacity, Number(read('opacity')));
    look.emphasis +=
      4 * colourDistance(ground, backdrop) +
      0.5 * colourDistance(ink, ground) +
      chromaOf(ink) +
      colourDistance(border, ground) +
      accents.filter(Boolean).length;
    under = ground;
  }
  return look;
}

function looksAlike(a: Look, b: Look): boolean {
  return (
    Math.abs(a.opacity - b.opacity) < 0.2 &&
    a.accents.every((accent, index) => accent === b.accents[index]) &&
    a.colours.every((colour, index) => {
      const isGround = index % 3 === 0;
      return colourDistance(colour, b.colours[index] ?? colour) < (isGround ? FAINTEST : 3 * FAINTEST);
    })
  );
}

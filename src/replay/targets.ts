// Describes an element by its meaning, and finds that meaning again. A near match is not a match.
import type { Action, Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import { fill, placeholdersIn } from '../core/placeholders.ts';
import { fold, quote } from '../core/text.ts';
import { rowKey } from '../perception/element-identity.ts';
import type { Bindings } from './bindings.ts';
import { masked, matcher } from './patterns.ts';
import type { RecordedTarget } from './recording.ts';

const FIELD = /^(textbox|searchbox|combobox|spinbutton|slider)$/;
const TICK = /^(checkbox|radio)$/;
const FURNITURE = /^(button|tab|menuitem|textbox|searchbox|combobox|spinbutton|slider)$/;
const LINES_BEFORE = 3;

const partsOf = (row: string | undefined): string[] => row?.split(' | ') ?? [];
const isWorded = (text: string): boolean => /\p{L}/u.test(text);
export const isAny = (part: string): boolean => part === '*' || part === '#';

export function isOn({ states = [] }: PageElement): boolean {
  return states.some((state) => /^(checked|pressed|expanded)$/.test(state));
}

/** The least that tells `element` from its like on `page`, and that would still tell it from one that took its place. */
export function describeTarget(
  element: PageElement,
  { command }: Action,
  page: Observation,
  bindings: Bindings,
): RecordedTarget {
  const { role, group, frames } = element;
  const others = page.elements.filter((each) => each.id !== element.id && isNamed(each, role, element.name));
  const row = others.length || !isWholeForm(element, page) ? element.row : undefined;
  const flips =
    /^(click|press)$/.test(command) && (/checkbox|switch/.test(role) || element.states?.includes('pressed') === true);
  const target: RecordedTarget = {
    role,
    name: nameTemplate(element, bindings),
    ...(row && { row: rowTemplate(row, bindings, false) }),
    ...(group && { group: groupTemplate(group, others.length > 0, bindings) }),
    ...(frames && { frames: frames.map((frame) => groupTemplate(frame, others.length > 0, bindings)) }),
    ...(others.length === 0 && !page.truncated && { alone: true }),
    ...(flips && { on: isOn(element) }),
  };
  const isUnclear = (): boolean =>
    matchesOf(target, page, bindings.values).some(
      ({ id, href }) => id !== element.id && !isSameLink(href, element.href),
    );
  if (row && isUnclear()) target.row = rowTemplate(row, bindings, true);
  if (!row) {
    // A lone card has no row to speak of; what the goal calls it still has to be there.
    const isNamedByGoal = (text: string): boolean => bindings.inGoal(text) || bindings.template(text) !== text;
    const before = textBefore(element, page);
    const after = isUnclear() ? before : before.filter((text) => isNamedByGoal(text) && text !== group);
    if (after.length) target.after = after.map((text) => bindings.template(text));
  }
  bindings.bindTarget(target.name, !FURNITURE.test(role));
  for (const text of target.row ?? []) bindings.bindTarget(text, true);
  for (const text of [target.group, ...(target.frames ?? [])]) bindings.bindTarget(text ?? '', false);
  return target;
}

/** Having typed "Add" does not make the Add button a variable. */
function nameTemplate({ role, name, row }: PageElement, bindings: Bindings): string {
  const template = bindings.template(name);
  const typed = placeholdersIn(template).filter((variable) => bindings.wasEntered(variable));
  const isOwnName = /^\{\{[^{}]*\}\}$/.test(template) || !row;
  return typed.length && isOwnName && FURNITURE.test(role) ? name : template;
}

function groupTemplate(group: string, hasRivals: boolean, bindings: Bindings): string {
  const template = bindings.template(group);
  return hasRivals || bindings.echoesGoal(group.replace(/\D/g, ' ')) ? template : masked(template);
}

/**
 * A row is known by the parts that hold a variable; failing those, by how it starts. What the goal says of it counts
 * too. A row that the goal says nothing of was chosen for its content, so all of that counts.
 */
function rowTemplate(row: string, bindings: Bindings, whole: boolean): string[] {
  const parts = partsOf(row);
  const templates = parts.map((part) => bindings.template(part));
  const holders = [...new Set(templates.flatMap(placeholdersIn))]
    .filter((name) => Object.hasOwn(bindings.values, name))
    .map((name) => {
      const own = templates.indexOf(`{{${name}}}`);
      return own >= 0 ? own : templates.findIndex((template) => template.includes(`{{${name}}}`));
    });
  const start = holders.length ? 0 : partsOf(rowKey(row)).length;
  const isInGoal = (part: string): boolean => bindings.inGoal(part) && (isWorded(part) || part.length > 2);
  const all = whole || !(holders.length || parts.some(isInGoal) || bindings.echoesGoal(rowKey(row)));
  const kept = parts.map((part, index) => {
    const counts = all || index < start || holders.includes(index) || isInGoal(part);
    return counts ? (templates[index] ?? part) : isWorded(part) ? '*' : '#';
  });
  return kept.slice(0, kept.findLastIndex((part) => !isAny(part)) + 1);
}

/** The elements of `page` with the role and the name of `target`. */
export function likesOf(target: RecordedTarget, page: Observation, variables: Variables | undefined): PageElement[] {
  return page.elements.filter((element) => isNamed(element, target.role, fill(target.name, variables)));
}

/** The elements that mean what `target` does. Links that lead to the same place are one. */
export function matchesOf(
  target: RecordedTarget,
  page: Observation,
  variables: Variables | undefined,
  likes = likesOf(target, page, variables),
): PageElement[] {
  const found = likes.filter((element) => isPlaced(element, target, page, variables, likes.length === 1));
  const [first] = found;
  return first && found.every(({ href }) => isSameLink(href, first.href)) ? [first] : found;
}

/** Whether an element that is not in the page's list, such as plain text, means what `target` does. */
export function isMatch(
  element: PageElement,
  target: RecordedTarget,
  page: Observation,
  variables: Variables | undefined,
): boolean {
  return (
    isNamed(element, target.role, fill(target.name, variables)) && isPlaced(element, target, page, variables, false)
  );
}

function isSameLink(href: string | undefined, other: string | undefined): boolean {
  return href === other && /^http[^#]*(#.+)?$/.test(href ?? '');
}

function isNamed(element: PageElement, role: string, name: string): boolean {
  const bare = (text: string): string =>
    FIELD.test(role) || TICK.test(role) ? fold(text).replace(/\s*[:*]+$/, '') : fold(text);
  return element.role === role && bare(element.name) === bare(name);
}

function isPlaced(
  element: PageElement,
  target: RecordedTarget,
  page: Observation,
  variables: Variables | undefined,
  alone: boolean,
): boolean {
  const { frames = [], group = '' } = element;
  const fits = (pattern: string | undefined, text: string): boolean => matcher(pattern ?? '', variables)(text);
  if (frames.length !== (target.frames?.length ?? 0)) return false;
  if (!frames.every((frame, index) => fits(target.frames?.[index], frame))) return false;
  if (!fits(target.group, group)) return false;
  // The last card of a list has no like, and so no row; its heading may still say which it is.
  if (target.row) return hasRow(element.row ?? group, target.row, variables);
  if (element.row && !(target.alone && alone && isWrapper(element, page))) return false;
  if (!target.after) return true;
  const before = [...partsOf(element.row), ...textBefore(element, page)].map(fold);
  return target.after.every((text) => before.includes(fold(fill(text, variables))));
}

/** Each part must be in its own column: a customer called Birch is not a supplier called Birch. Figures are counted apart. */
function hasRow(row: string, wanted: string[], variables: Variables | undefined): boolean {
  const parts = partsOf(row).map(fold);
  const columns = { words: parts.filter(isWorded), figures: parts.filter((part) => !isWorded(part)) };
  return wanted.every((template) => {
    if (isAny(template)) return columns[template === '*' ? 'words' : 'figures'].shift() !== undefined;
    return partsOf(fold(fill(template, variables))).every(
      (part) => columns[isWorded(part) ? 'words' : 'figures'].shift() === part,
    );
  });
}

/** Boxes that repeat look like rows, even where each only wraps a form or a section. */
function isWrapper({ role, row, group }: PageElement, page: Observation): boolean {
  return (
    partsOf(row).includes(group ?? '') ||
    page.elements.some((each) => each.row === row && FIELD.test(each.role)) ||
    (TICK.test(role) && isOnlyTicks(row, page))
  );
}

/** A box of several fields has no words but those of its tick boxes, which do not say which box it is. */
function isWholeForm({ row }: PageElement, page: Observation): boolean {
  return page.elements.filter((each) => each.row === row && FIELD.test(each.role)).length > 1 && isOnlyTicks(row, page);
}

function isOnlyTicks(row: string | undefined, { elements }: Observation): boolean {
  return partsOf(row).every((part) => elements.some(({ role, name }) => TICK.test(role) && name === part));
}

/** The text on an element's line and the few before it, back to the last element of the same name. */
function textBefore({ id, role, name }: PageElement, page: Observation): string[] {
  const pieces = piecesOf(page);
  const at = pieces.findIndex((piece) => piece.id === id);
  const line = pieces[at]?.line ?? 0;
  const before = pieces.slice(0, Math.max(0, at)).filter((piece) => piece.line >= line - LINES_BEFORE);
  return before
    .slice(before.findLastIndex((piece) => piece.role === role && piece.text === name) + 1)
    .flatMap((piece) => (piece.id && piece.role !== 'link' ? [] : [piece.text]));
}

/** Such as `button "Remove" in "Birch"`. */
export function nameTarget(
  { role, name, row, after, group }: RecordedTarget,
  variables: Variables | undefined,
): string {
  const place = (row ?? after)?.filter((part) => !isAny(part)).join(' | ') ?? group;
  return `${role} ${quote(fill(name, variables))}${place ? ` in ${quote(fill(place, variables))}` : ''}`;
}

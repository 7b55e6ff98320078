// Describes an element by its meaning, and finds that meaning again. A near match is not a match.
import { hasEffect, isCommand } from '../actions/commands.ts';
import type { AnyAction, Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import { fill, placeholdersIn } from '../core/placeholders.ts';
import { fold, quote, squash } from '../core/text.ts';
import { findAgain, rowKey } from '../perception/element-identity.ts';
import type { Bindings } from './bindings.ts';
import { bareLabel, CELL_EDGE, cellsOf, isField, isOn, isTick, PageFacts } from './page-facts.ts';
import { ANY_WORDS, fits, hasLetter, masked, spelled } from './patterns.ts';
import type { RecordedTarget } from './recording.ts';

const LINES_BEFORE = 3;

export const isAny = (cell: string): boolean => cell === '*' || cell === '#';

/** Its name says what it does, not what it is about. */
function isFurniture(element: PageElement): boolean {
  return isField(element) || /^(button|tab|menuitem)$/.test(element.role);
}

export interface DescribedTarget {
  target: RecordedTarget;
  /** `named`: a variable or the user's words single it out. `picked`: it was one of several, and they do not. */
  choice?: 'named' | 'picked';
}

/** The least that tells `element` from its like on `page`, and that would still tell it from one that took its place. */
export function describeTarget(
  element: PageElement,
  action: AnyAction,
  page: Observation,
  bindings: Bindings,
): DescribedTarget {
  const { role, group, frames } = element;
  const others = page.elements.filter((each) => each.id !== element.id && isNamed(each, role, element.name));
  const row = others.length || !isWholeForm(element, page) ? element.row : undefined;
  const isToggle = /checkbox|switch/.test(role) || element.states?.includes('pressed') === true;
  const flips = isToggle && hasEffect(action, 'press') && !isCommand(action, 'drag');
  const naming = row ? namingCells(row, others, bindings) : [];
  const target: RecordedTarget = {
    role,
    name: nameTemplate(element, bindings),
    ...(row && { row: rowTemplate(row, naming, bindings, false) }),
    ...(group && { group: groupTemplate(group, others.length > 0, bindings) }),
    ...(frames && { frames: frames.map((frame) => groupTemplate(frame, others.length > 0, bindings)) }),
    ...(others.length === 0 && !page.truncated && { alone: true }),
    ...(flips && { on: isOn(element) }),
  };
  const isUnclear = (): boolean =>
    matchesOf(target, page, bindings.values).some(
      ({ id, href }) => id !== element.id && !isSameLink(href, element.href),
    );
  const isRowNamed = naming.length > 0 && !isUnclear();
  if (row && isUnclear()) target.row = rowTemplate(row, naming, bindings, true);
  if (!row) {
    // A lone card has no row to speak of; what the goal calls it still has to be there.
    const isNamedByGoal = (text: string): boolean =>
      bindings.wording.says(text) || bindings.hasVariable(bindings.shown(text));
    const before = textBefore(element, page);
    const after = isUnclear() ? before : before.filter((text) => isNamedByGoal(text) && text !== group);
    if (after.length) target.after = after.map((text) => bindings.shown(text));
  }
  const twins = isUnclear() ? matchesOf(target, page, bindings.values) : [];
  const index = twins.findIndex(({ id }) => id === element.id);
  if (index >= 0)
    target.position = { index, of: twins.length, ...(isField(element) && !twins[index]?.value && { empty: true }) };

  bindings.carryInTarget(target.name, !isFurniture(element));
  for (const text of target.row ?? []) bindings.carryInTarget(text, true);
  for (const text of [target.group, ...(target.frames ?? [])]) bindings.carryInTarget(text ?? '', false);
  return { target, choice: isRowNamed ? 'named' : choiceOf(element, target, others, page, bindings) };
}

/** For a target that its row does not name. */
function choiceOf(
  element: PageElement,
  target: RecordedTarget,
  namesakes: PageElement[],
  page: Observation,
  bindings: Bindings,
): DescribedTarget['choice'] {
  const { wording } = bindings;
  if (target.position) return isField(element) ? undefined : 'picked';
  const rivals = page.elements.filter(({ id, role }) => id !== element.id && role === element.role);
  const isOnlyOneNamed = (text: string | undefined, others: Array<string | undefined>): boolean =>
    wording.says(text ?? '') && !others.some((other) => other !== text && wording.says(other ?? ''));
  if (namesakes.some(({ href }) => !isSameLink(href, element.href))) {
    const texts = [target.group ?? '', ...(target.frames ?? []), ...(target.after ?? [])];
    const isByGroup = namesakes.every(({ group }) => group !== element.group);
    const isGroupNamed =
      isByGroup &&
      isOnlyOneNamed(
        element.group,
        namesakes.map(({ group }) => group),
      );
    if (isGroupNamed || ((isByGroup || !target.row) && texts.some((text) => bindings.hasVariable(text))))
      return 'named';
    return target.row || !isField(element) ? 'picked' : undefined;
  }
  if (isFurniture(element)) {
    const hasFigure = ({ name }: { name: string }): boolean => /\d/.test(name) && !wording.says(name);
    return !isField(element) && !bindings.hasVariable(target.name) && hasFigure(target) && rivals.some(hasFigure)
      ? 'picked'
      : undefined;
  }
  if (
    bindings.hasVariable(target.name) ||
    isOnlyOneNamed(
      element.name,
      rivals.map(({ name }) => name),
    )
  )
    return 'named';
  const isListed = PageFacts.of(page).facts.some(({ ids, list }) => list !== undefined && ids.includes(element.id));
  return isListed && !isTick(element) ? 'picked' : undefined;
}

/** Having typed "Add" does not make the Add button a variable, nor does a quantity of 2 make "Page 2" one. */
function nameTemplate(element: PageElement, bindings: Bindings): string {
  const { name, row } = element;
  const template = bindings.template(name);
  const variables = placeholdersIn(template);
  const isOwnName = /^\{\{[^{}]*\}\}$/.test(template) || !row;
  if (isOwnName && isFurniture(element) && variables.some((variable) => bindings.wasEntered(variable))) return name;
  return bindings.shown(name, { exact: true });
}

function groupTemplate(group: string, hasRivals: boolean, bindings: Bindings): string {
  const template = bindings.shown(group, { exact: true });
  return hasRivals ? template : masked(template, bindings.wording.figures);
}

/**
 * The indexes of the cells that name a row: those with a variable, or else one that the user's words have and do not
 * have of another row. A figure that is also typed may be in a row by chance, so it names one only as its first cell.
 */
function namingCells(row: string, namesakes: PageElement[], bindings: Bindings): number[] {
  const cells = cellsOf(row);
  const templates = cells.map((cell) => bindings.template(cell));
  const holderOf = (name: string): number => {
    const own = templates.indexOf(`{{${name}}}`);
    return own >= 0 ? own : templates.findIndex((template) => template.includes(`{{${name}}}`));
  };
  const variables = Object.keys(bindings.values).filter((name) => holderOf(name) >= 0);
  const certain = variables.filter((name) => !bindings.isTypedFigure(name));
  if (certain.length) return certain.map(holderOf);

  const inGoal = (text: string): number =>
    cellsOf(text).findIndex(
      (cell, index) =>
        bindings.wording.says(cell) &&
        (index < cellsOf(rowKey(text)).length ? hasLetter(cell) || cell.length > 2 : /\d.*\d/.test(cell)),
    );
  if (inGoal(row) >= 0 && !namesakes.some((other) => other.row !== row && inGoal(other.row ?? '') >= 0))
    return [inGoal(row)];
  const leading = variables.filter((name) => holderOf(name) === 0 && String(bindings.values[name]).length > 2);
  if (!leading.length) bindings.doubt(variables);
  return leading.map(holderOf);
}

/**
 * A row is known by the cells that hold a variable; failing those, by how it starts. What the goal says of it counts
 * too. A row that the goal says nothing of was chosen for its content, so all of that counts.
 */
function rowTemplate(row: string, naming: number[], bindings: Bindings, whole: boolean): string[] {
  const { wording } = bindings;
  const cells = cellsOf(row);
  const templates = cells.map((cell, index) => (naming.includes(index) ? bindings.template(cell) : cell));
  const isByVariable = templates.some((template) => bindings.hasVariable(template));
  const start = isByVariable ? 0 : cellsOf(rowKey(row)).length;
  const isInGoal = (cell: string): boolean => wording.says(cell) && (hasLetter(cell) || cell.length > 2);
  const all = whole || !(isByVariable || cells.some(isInGoal) || wording.echoes(rowKey(row)));
  const kept = cells.map((cell, index) => {
    const counts = all || index < start || naming.includes(index) || isInGoal(cell);
    return counts ? (templates[index] ?? cell) : hasLetter(cell) ? '*' : '#';
  });
  return kept.slice(0, kept.findLastIndex((cell) => !isAny(cell)) + 1);
}

/**
 * A link that is the only one of its name, and that the user names, is the same link when "now" beside it has become
 * "an hour ago". `times` are what the page marks as times. Whether one mattered is for the step's inputs to say.
 */
export function withoutTimes(
  { target, choice }: DescribedTarget,
  times: string[],
  { wording }: Bindings,
): RecordedTarget {
  if (choice !== 'named' || !target.alone) return target;
  const open = times.map(squash).filter((time) => hasLetter(time) && !wording.says(time));
  const phrases = open.flatMap((time) => [` ${time} `, ` ${masked(time, wording.figures)} `]);
  const opened = (text: string): string => {
    const phrase = phrases.find((each) => ` ${text} `.includes(each));
    return phrase ? ` ${text} `.replace(phrase, ` ${ANY_WORDS} `).trim() : text;
  };
  return {
    ...target,
    row: target.row?.map((cell) => (open.includes(cell) ? '*' : opened(cell))),
    group: target.group && opened(target.group),
  };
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
  const { matches: found } = findAgain((each) => isPlaced(each, target, page, variables, likes.length === 1), likes);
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
  const bare = (text: string): string => fold(isField({ role }) || isTick({ role }) ? bareLabel(text) : text);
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
  if (frames.length !== (target.frames?.length ?? 0)) return false;
  if (!frames.every((frame, index) => fits(target.frames?.[index] ?? '', frame, variables))) return false;
  if (!fits(target.group ?? '', group, variables)) return false;
  // The last card of a list has no like, and so no row; its heading may still say which it is.
  if (target.row) return hasRow(element.row ?? group, target.row, variables);
  if (element.row && !(target.alone && alone && isWrapper(element, page))) return false;
  if (!target.after) return true;
  const before = [...cellsOf(element.row), ...textBefore(element, page)];
  return target.after.every((pattern) => before.some((text) => fits(pattern, text, variables)));
}

/** Each cell must be in its own column: a customer called Birch is not a supplier called Birch. Figures are counted apart. */
function hasRow(row: string, wanted: string[], variables: Variables | undefined): boolean {
  const cells = cellsOf(row).map(fold);
  const columns = { words: cells.filter(hasLetter), figures: cells.filter((cell) => !hasLetter(cell)) };
  return wanted.every((template) => {
    if (isAny(template)) return columns[template === '*' ? 'words' : 'figures'].shift() !== undefined;
    if (template.includes(ANY_WORDS)) return fits(template, columns.words.shift() ?? '', variables);
    return cellsOf(fold(fill(template, variables))).every(
      (cell) => columns[hasLetter(cell) ? 'words' : 'figures'].shift() === cell,
    );
  });
}

/** Boxes that repeat look like rows, even where each only wraps a form or a section. */
function isWrapper({ role, row, group }: PageElement, page: Observation): boolean {
  return (
    cellsOf(row).includes(group ?? '') ||
    page.elements.some((each) => each.row === row && isField(each)) ||
    (isTick({ role }) && isOnlyTicks(row, page))
  );
}

/** A box of several fields has no words but those of its tick boxes, which do not say which box it is. */
function isWholeForm({ row }: PageElement, page: Observation): boolean {
  return page.elements.filter((each) => each.row === row && isField(each)).length > 1 && isOnlyTicks(row, page);
}

function isOnlyTicks(row: string | undefined, { elements }: Observation): boolean {
  return cellsOf(row).every((cell) => elements.some((each) => isTick(each) && each.name === cell));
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
  const place = (row ?? after)?.filter((cell) => !isAny(cell)).join(CELL_EDGE) ?? group;
  return `${role} ${quote(fill(name, variables))}${place ? ` in ${quote(spelled(place, variables))}` : ''}`;
}

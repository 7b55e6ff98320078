// What lies over what.
import type { Cover, TreeElement } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { elementAt, holds, lineage } from './flat-tree.ts';
import { type Box, styleOf } from './measures.ts';
import { ariaName, labelsOf, spokenText } from './names.ts';
import { CONTROL_ROLES, FIELD_ROLES, isNativeField, roleOf } from './roles.ts';
import { intersect, isDrawn, overlaps, viewportBox } from './visibility.ts';

export interface Placed {
  element: Element;
  box: Box;
  node?: TreeElement;
}

/** Whether a pointer that lands on `hit` operates `target`. */
export function reaches(hit: Element, target: Element): boolean {
  if (holds(target, hit) || (hit instanceof HTMLLabelElement && hit.control === target)) return true;
  // Slotted text hit-tests as its host, and a control that ignores the pointer passes it to its wrapper.
  if (holds(hit, target))
    return (
      hit.getRootNode() !== target.getRootNode() ||
      (styleOf(target).pointerEvents === 'none' && hit === target.parentElement)
    );
  if (!isNativeField(target) && !FIELD_ROLES.has(roleOf(target))) return false;
  if (CONTROL_ROLES.has(roleOf(hit))) return false;
  return labelsOf(target).some((label) => holds(label, hit)) || isOwnCaption(hit, target);
}

/** A floating label, placeholder or piece of artwork: it shares the field's wrapper and is hardly larger than the field. */
function isOwnCaption(hit: Element, field: Element): boolean {
  const wrappers = [...lineage(field)].slice(1, 5).filter((at, depth) => at !== document.body || depth === 0);
  const wrapper = wrappers.find((at) => holds(at, hit));
  if (!wrapper || hit.closest('dialog,[role=dialog]') !== field.closest('dialog,[role=dialog]')) return false;
  const [over, under] = [hit.getBoundingClientRect(), field.getBoundingClientRect()];
  if (styleOf(hit).position === 'fixed' || over.height > under.height + 24) return false;
  // The field of a list widget may be only as wide as what has been typed in it.
  const isOwnWrapper = wrapper.getBoundingClientRect().height <= 2 * under.height + 24;
  return isOwnWrapper || (wrappers.indexOf(wrapper) < 2 && over.width <= under.width + 24);
}

/** Names the thing that `hit` is a part of, as a person would point it out. */
export function describeCover(hit: Element): Cover {
  const chain = [...lineage(hit)];
  const dialog = chain.find((element) => /dialog$/.test(roleOf(element)));
  const layer = chain.find((element) => /fixed|absolute|sticky/.test(styleOf(element).position)) ?? hit;
  // A backdrop says nothing itself; the dialog that it belongs to does.
  const beside = (): Element | undefined =>
    [...document.querySelectorAll('dialog[open],[role$=dialog]')].findLast(isDrawn);
  const cover =
    dialog ??
    (layer.querySelector('dialog[open],[role$=dialog]') || !squash(spokenText(layer)) ? beside() : undefined) ??
    layer;
  const heading = cover.querySelector('h1,h2,h3,h4');
  return { role: roleOf(cover) || 'overlay', name: ariaName(cover) || squash(spokenText(heading ?? cover)) };
}

/** Marks the controls that cannot be reached. Returns the modal or overlay that covers the whole page, if there is one. */
export function markCovered(controls: Placed[], layers: Placed[]): Cover | undefined {
  const viewport = viewportBox();
  const blanket = blanketOf(layers, viewport);
  const scrolls = document.documentElement.scrollHeight > innerHeight;
  const isBar = ({ element, box }: Placed): boolean =>
    scrolls && box.bottom - box.top < innerHeight * 0.4 && styleOf(element).position !== 'absolute';
  // Scrolling brings a control out from under a bar, so a bar covers nothing for good.
  const sheets = layers.filter((layer) => !isBar(layer));
  const isHidden = ({ element, box }: Placed): boolean => {
    const seen = intersect(box, viewport);
    const [x, y] = [(seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2];
    const isOver = (layer: Placed): boolean =>
      x >= layer.box.left &&
      x <= layer.box.right &&
      y >= layer.box.top &&
      y <= layer.box.bottom &&
      !holds(layer.element, element) &&
      !holds(element, layer.element);
    const behindBlanket = blanket !== undefined && !holds(blanket, element);
    if (!behindBlanket && (!sheets.some(isOver) || element.matches('[type=file]'))) return false;
    const hit = elementAt(x, y);
    if (!hit || reaches(hit, element)) return false;
    return behindBlanket || sheets.some((layer) => isOver(layer) && holds(layer.element, hit));
  };
  const inView = controls.filter(({ box }) => overlaps(box, viewport));
  const covered = new Set(inView.filter(isHidden));

  // What lies over the blanket goes on out of view, as a tall dialog does. A control in no layer shows that it is only a background.
  const free = inView.filter((control) => !covered.has(control));
  const holdsAny = ({ element }: Placed, some: Placed[]): boolean => some.some((each) => holds(element, each.element));
  const isRaised = (layer: Placed): boolean =>
    holdsAny(layer, free) ||
    (styleOf(layer.element).position === 'fixed' && overlaps(layer.box, viewport) && !holdsAny(layer, [...covered]));
  const raised = blanket ? layers.filter(isRaised) : [];
  const isInRaised = ({ element }: Placed): boolean => raised.some((layer) => holds(layer.element, element));
  if (blanket && (covered.size > 0 || free.every(isInRaised))) {
    for (const control of controls) {
      if (!overlaps(control.box, viewport) && !holds(blanket, control.element) && !isInRaised(control))
        covered.add(control);
    }
  }
  // A control that has been scrolled out of its dialog's pane is not behind that dialog.
  for (const control of covered) {
    const dialog = blanket && control.element.closest('dialog,[role$=dialog]');
    if (dialog && free.some(({ element }) => element.closest('dialog,[role$=dialog]') === dialog))
      covered.delete(control);
    else if (control.node) control.node.states = [...(control.node.states ?? []), 'covered'];
  }
  const isBehind = ({ element }: Placed): boolean => blanket !== undefined && !holds(blanket, element);
  return blanket && [...covered].some(isBehind) ? describeCover(blanket) : undefined;
}

function blanketOf(layers: Placed[], viewport: Box): Element | undefined {
  const modal = layers.findLast(({ element }) => element.matches(':modal'));
  if (modal) return modal.element;
  const full = layers.filter(
    ({ box }) =>
      box.left <= 1 && box.top <= 1 && box.right >= viewport.right - 20 && box.bottom >= viewport.bottom - 20,
  );
  const corners = full.length ? [elementAt(2, 2), elementAt(2, viewport.bottom - 22)] : [];
  return full.findLast(
    ({ element }) => styleOf(element).position === 'fixed' && corners.some((hit) => hit && holds(element, hit)),
  )?.element;
}

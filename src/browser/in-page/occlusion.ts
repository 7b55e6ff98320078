// What lies over what.
import type { Cover, TreeElement } from '../../core/page-tree.ts';
import { squash } from '../../core/text.ts';
import { elementAt, holds, lineage } from './flat-tree.ts';
import { ariaName, Labels, spokenText } from './names.ts';
import { CONTROL_ROLES, isNativeField, roleOf } from './roles.ts';
import { type Box, intersect, isDrawn, overlaps, styleOf, viewportBox } from './visibility.ts';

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
  if (!isNativeField(target) && !(target as HTMLElement).isContentEditable) return false;
  if (CONTROL_ROLES.has(roleOf(hit))) return false;
  return new Labels().of(target).some((label) => holds(label, hit)) || isOwnCaption(hit, target);
}

/** A floating label, placeholder or piece of artwork: it shares the field's wrapper and is hardly larger than the field. */
function isOwnCaption(hit: Element, field: Element): boolean {
  const wrapper =
    field.parentElement?.parentElement === document.body
      ? field.parentElement
      : (field.parentElement?.parentElement ?? field.parentElement);
  if (!wrapper?.contains(hit) || hit.closest('dialog,[role=dialog]') !== field.closest('dialog,[role=dialog]'))
    return false;
  const [over, under] = [hit.getBoundingClientRect(), field.getBoundingClientRect()];
  return styleOf(hit).position !== 'fixed' && over.width <= under.width + 24 && over.height <= under.height + 24;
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
  let covered = false;
  for (const { element, box, node } of controls) {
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
    let hidden =
      behindBlanket &&
      !layers.some(
        (layer) =>
          overlaps(layer.box, viewport) && holds(layer.element, element) && styleOf(layer.element).position === 'fixed',
      );
    if (overlaps(box, viewport) && (behindBlanket || (sheets.some(isOver) && !element.matches('[type=file]')))) {
      const hit = elementAt(x, y);
      hidden =
        hit !== null &&
        !reaches(hit, element) &&
        (behindBlanket || sheets.some((layer) => isOver(layer) && holds(layer.element, hit)));
    }
    if (hidden && node) node.states = [...(node.states ?? []), 'covered'];
    covered ||= hidden;
  }
  return blanket && covered ? describeCover(blanket) : undefined;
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

// For a control that the page has given no name or role, and that other tools therefore cannot find by them.
import { fact } from './facts.ts';

const READABLE = /^[a-z][a-z_-]*$/i;

/** CSS for the element and its like: by what its developer called it, or failing that by where it is. */
export const selectorOf = fact((element: Element): string => {
  const tag = element.localName;
  const own = markOf(element);
  if (own) return tag + own;
  const icon = element.firstElementChild && markOf(element.firstElementChild);
  if (icon) return `${tag}:has(> ${icon})`;
  const parent = element.parentElement;
  if (!parent || parent.matches('tr,li')) return tag;
  let place = 1;
  for (let at = element.previousElementSibling; at; at = at.previousElementSibling) place++;
  return `${parent.localName === 'body' ? 'body' : selectorOf(parent)} > ${tag}:nth-child(${place})`;
});

function markOf(element: Element): string {
  const attribute = ['data-testid', 'id', 'name'].find((name) => READABLE.test(element.getAttribute(name) ?? ''));
  if (attribute) return `[${attribute}="${element.getAttribute(attribute)}"]`;
  // A field's classes are those of every field, and change as it is filled in.
  if (element.matches('input:not([type=checkbox]),select,textarea')) return '';
  return [...element.classList].flatMap((name) => (READABLE.test(name) ? `.${name}` : [])).join('');
}

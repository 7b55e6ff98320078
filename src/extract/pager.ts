// Finds the control that leads to the next page of a list.
import type { PageElement } from '../core/observation.ts';
import { fold } from '../core/text.ts';
import type { PageText } from './page-text.ts';

const NEXT = /^((go to )?(the )?next( page| results)?|older( posts| entries)?)[ ›»→>]*$|^[›→>]$/;
/** With several of these, each belongs to a row rather than to the list. */
const MORE = /^(load|show) more( \w+)?[ .…]*$/;

/** Goes by a model's word, and else by the usual names and those that it has pointed out before. */
export class Pager {
  readonly #learned = new Set<string>();

  /** `named` is the id that a model gave. */
  find(page: PageText, named?: string): PageElement | undefined {
    const pointed = named === undefined ? undefined : page.elements.get(named);
    if (pointed && isUsable(pointed)) {
      // A page's number leads back to that page.
      if (/^\D+$/.test(pointed.name)) this.#learned.add(fold(pointed.name));
      return pointed;
    }
    const controls = [...page.elements.values()].filter(isUsable);
    const [more, ...others] = controls.filter(({ name }) => MORE.test(fold(name)));
    const next = controls.findLast(({ name }) => NEXT.test(fold(name)) || this.#learned.has(fold(name)));
    return next ?? (others.length ? undefined : more);
  }
}

function isUsable({ role, states }: PageElement): boolean {
  return /^(link|button|clickable|menuitem|tab)$/.test(role) && !states?.includes('disabled');
}

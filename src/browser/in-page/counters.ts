// The values of CSS counters, which the browser draws and does not tell.
import { restsOn } from './facts.ts';
import { childrenOf } from './flat-tree.ts';
import { type Pseudo, type Style, styleOf } from './measures.ts';

/** Counting reads the style of every element, so what lies beyond this many stays unknown. */
const MOST_COUNTED = 5_000;
const LIST = /^(ol|ul|menu)$/;

/** One counter, which is known to the content of `scope` from the element that made it onwards. */
interface Counter {
  name: string;
  value: number;
  scope: Node | null;
}

/** Counts through the document once, when it is first asked. */
export class Counters {
  readonly #drawn = new Map<Element, Partial<Record<Pseudo, Counter[]>>>();
  /** Outermost first. */
  #open: Counter[] = [];
  #counted = 0;

  /** The values of the nested counters of this name, outermost first; nothing if they cannot be known. */
  valuesAt(element: Element, pseudo: Pseudo, name: string): number[] | undefined {
    restsOn();
    if (!this.#counted) this.#count(document.documentElement, document);
    const values = this.#drawn.get(element)?.[pseudo]?.flatMap((each) => (each.name === name ? each.value : []));
    if (!values || values.some(Number.isNaN)) return undefined;
    return values.length ? values : [0];
  }

  #count(element: Element, parent: Node): void {
    const style = styleOf(element);
    if (++this.#counted > MOST_COUNTED || style.display === 'none') return;
    if (LIST.test(element.localName) && !style.counterReset.includes('list-item'))
      this.#reset('list-item', startOf(element) - 1, parent);
    if (style.display === 'list-item' && !style.counterIncrement.includes('list-item')) {
      const item = this.#innermost('list-item', parent);
      item.value = element instanceof HTMLLIElement && element.hasAttribute('value') ? element.value : item.value + 1;
    }
    this.#apply(style, parent);
    for (const pseudo of ['::marker', '::before'] as const) this.#countPseudo(element, pseudo);
    for (const child of childrenOf(element)) if (child instanceof Element) this.#count(child, element);
    if (this.#counted <= MOST_COUNTED) this.#countPseudo(element, '::after');
    if (this.#open.at(-1)?.scope === element) this.#open = this.#open.filter(({ scope }) => scope !== element);
  }

  #countPseudo(element: Element, pseudo: Pseudo): void {
    const style = styleOf(element, pseudo);
    if (/^(none|normal)$/.test(style.content) || style.display === 'none') return;
    this.#apply(style, element);
    this.#drawn.set(element, { ...this.#drawn.get(element), [pseudo]: this.#open.map((each) => ({ ...each })) });
  }

  #apply({ counterReset, counterIncrement, counterSet }: Style, scope: Node): void {
    for (const [name, value] of pairsIn(counterReset)) this.#reset(name, value, scope);
    for (const [name, step] of pairsIn(counterIncrement)) this.#innermost(name, scope).value += step;
    for (const [name, value] of pairsIn(counterSet)) this.#innermost(name, scope).value = value;
  }

  /** A counter takes the place of one that a sibling made, and nests in any other. */
  #reset(name: string, value: number, scope: Node): Counter {
    const counter = { name, value, scope };
    this.#open = [...this.#open.filter((each) => each.name !== name || each.scope !== scope), counter];
    return counter;
  }

  #innermost(name: string, scope: Node): Counter {
    return this.#open.findLast((each) => each.name === name) ?? this.#reset(name, 0, scope);
  }
}

function startOf(list: Element): number {
  if (!(list instanceof HTMLOListElement)) return 1;
  return list.reversed ? Number.NaN : list.start;
}

function pairsIn(value: string): Array<[string, number]> {
  if (value === 'none') return [];
  return [...value.matchAll(/(\S+) (-?\d+)/g)].map(([, name = '', number]) => [name, Number(number)]);
}

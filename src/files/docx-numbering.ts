// Word stores no paragraph's number, only the list that it belongs to. A contract's clauses are known by their numbers.
import { numeral } from '../core/numerals.ts';
import { type OfficePackage, select, type XmlElement } from './office-package.ts';

const NUMERAL_STYLES: Record<string, string> = {
  decimalZero: 'decimal-leading-zero',
  lowerLetter: 'lower-alpha',
  upperLetter: 'upper-alpha',
  lowerRoman: 'lower-roman',
  upperRoman: 'upper-roman',
};
const DEEPEST_LEVEL = 8;

/** Is given a document's paragraphs in order. */
export class ListNumbers {
  readonly #lists: Map<string | undefined, XmlElement>;
  readonly #definitions: Map<string | undefined, XmlElement>;
  readonly #styles: Map<string | undefined, XmlElement>;
  /** The latest number at each level. Lists with one definition count on from each other. */
  readonly #counts = new Map<XmlElement, Array<number | undefined>>();
  readonly #restarted = new Set<XmlElement>();

  constructor(file: OfficePackage) {
    const numbering = file.xml('word/numbering.xml');
    const indexed = (elements: XmlElement[], id: string): Map<string | undefined, XmlElement> =>
      new Map(elements.map((element) => [element.attributes[id], element]));
    this.#lists = indexed(select(numbering, 'num'), 'numId');
    this.#definitions = indexed(select(numbering, 'abstractNum'), 'abstractNumId');
    this.#styles = indexed(select(file.xml('word/styles.xml'), 'style'), 'styleId');
  }

  /** What goes before a paragraph that reads `text`: such as `2.1 `, a dash for a bullet, or nothing. */
  next(paragraph: XmlElement, text: string): string {
    const style = this.#styles.get(valueAt(paragraph, 'pPr', 'pStyle'));
    const setting = (name: string): string | undefined =>
      valueAt(paragraph, 'pPr', 'numPr', name) ?? valueAt(style, 'pPr', 'numPr', name);
    const id = setting('numId');
    if (!id || id === '0') return '';
    const depth = Math.min(DEEPEST_LEVEL, Number(setting('ilvl')) || 0);
    const list = this.#lists.get(id);
    const definition = this.#definitions.get(valueAt(list, 'abstractNumId'));
    const overrideAt = (at: number): XmlElement | undefined => atLevel(select(list, 'lvlOverride'), at);
    const levelAt = (at: number): XmlElement | undefined =>
      select(overrideAt(at), 'lvl')[0] ?? atLevel(select(definition, 'lvl'), at);
    if (!definition || valueAt(levelAt(depth), 'numFmt') === 'bullet') return text.trim() && '- ';

    const startAt = (at: number): number =>
      Number(valueAt(overrideAt(at), 'startOverride') ?? valueAt(levelAt(at), 'start') ?? 1);
    const counts = this.#counts.get(definition)?.slice(0, depth + 1) ?? [];
    const [restart] = select(overrideAt(depth), 'startOverride');
    const last = restart && !this.#restarted.has(restart) ? undefined : counts[depth];
    if (restart) this.#restarted.add(restart);
    counts[depth] = last === undefined ? startAt(depth) : last + 1;
    this.#counts.set(definition, counts);
    const label = valueAt(levelAt(depth), 'lvlText')?.replace(/%(\d)/g, (_, level) => {
      const at = Number(level) - 1;
      return numeral(counts[at] ?? startAt(at), NUMERAL_STYLES[valueAt(levelAt(at), 'numFmt') ?? '']);
    });
    return label ? `${label} ` : '';
  }
}

function valueAt(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  return select(parent, ...path)[0]?.attributes.val;
}

function atLevel(elements: XmlElement[], level: number): XmlElement | undefined {
  return elements.find(({ attributes }) => Number(attributes.ilvl) === level);
}

// An XLSX or DOCX file is a zip of XML parts.
import { strFromU8, unzipSync } from 'fflate';
import { parse, type TNode } from 'txml/txml';
import { TabwrightError } from '../core/errors.ts';

const MOST_UNPACKED_MB = 50;

/** An XML element. Names have no namespace prefix, since each program chooses its own. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  /** Its own text, without its children's. */
  text: string;
}

/** The XML parts of an Office file, each parsed when it is asked for. */
export class OfficePackage {
  readonly #parts: Record<string, Uint8Array>;

  constructor(bytes: Uint8Array) {
    let total = 0;
    try {
      this.#parts = unzipSync(bytes, {
        filter({ name, originalSize }) {
          if (!/\.(xml|rels)$/.test(name)) return false;
          total += originalSize;
          return total <= MOST_UNPACKED_MB * 2 ** 20;
        },
      });
    } catch (cause) {
      throw new TabwrightError('invalid', 'it is damaged, or was not saved to its end.', { cause });
    }
    if (total > MOST_UNPACKED_MB * 2 ** 20)
      throw new TabwrightError('limit', `it unpacks to more than ${MOST_UNPACKED_MB} MB. Split it, or use CSV.`);
  }

  get names(): string[] {
    return Object.keys(this.#parts);
  }

  /** The root element of a part, if there is such a part. */
  xml(name: string): XmlElement | undefined {
    const bytes = this.#parts[name];
    const options = { keepWhitespace: true, decodeEntities: true, selfClosingTags: [], skipXmlDeclaration: true };
    const root = bytes && parse(strFromU8(bytes), options).find((node) => typeof node !== 'string');
    return root && toElement(root);
  }
}

/** The elements that a path of names leads to. */
export function select(parent: XmlElement | undefined, ...path: string[]): XmlElement[] {
  let found = parent ? [parent] : [];
  for (const step of path) found = found.flatMap(({ children }) => children.filter(({ name }) => name === step));
  return found;
}

function toElement({ tagName, attributes, children }: TNode): XmlElement {
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  return {
    name: local(tagName),
    attributes: Object.fromEntries(Object.entries(attributes).map(([name, value]) => [local(name), value ?? ''])),
    children: children.filter((child) => typeof child !== 'string').map(toElement),
    text: children.filter((child) => typeof child === 'string').join(''),
  };
}

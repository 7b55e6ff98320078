// A model names a link by its id, and the address is taken from the page. One that the page does not have is refused.
import { isRecord } from '../actions/repair.ts';
import { TabwrightError } from '../core/errors.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import type { JsonSchema } from '../core/model.ts';
import { wordsIn } from '../core/page-text.ts';
import { quote } from '../core/text.ts';
import type { PageText } from './page-text.ts';

const LINK_NAME = /(url|uri|link|href)s?$/i;
const ID = /^\[?(e\d+)(?:$|[ \]])/;
const ABSOLUTE = /^https?:\/\/\S+$/i;
const RELATIVE = /^[./?…]\S*$/;

/** The schema with its `uri` fields made plain strings, which can hold an id; and the names of those fields. */
export function withLinkIds(schema: JsonSchema): { schema: JsonSchema; linkFields: Set<string> } {
  const linkFields = new Set<string>();
  const visit = (node: unknown, field: string): unknown => {
    if (Array.isArray(node)) return node.map((each) => visit(each, field));
    if (!isRecord(node)) return node;
    if (node.format === 'uri') {
      linkFields.add(field);
      return { type: node.type, description: `${node.description ?? 'A link'} (give its id)` };
    }
    return mapFields(node, (value, key) =>
      key === 'properties' && isRecord(value) ? mapFields(value, visit) : visit(value, field),
    );
  };
  return { schema: visit(schema, '') as JsonSchema, linkFields };
}

/** Turns the links in a reply into the addresses that one page gives them. */
export class Links {
  readonly #addresses: Set<string>;
  readonly #text: string;

  constructor(
    private readonly page: PageText,
    private readonly linkFields: Set<string>,
  ) {
    this.#addresses = new Set([page.url, ...[...page.elements.values()].flatMap(({ href }) => href ?? [])]);
    this.#text = page.lines.flatMap(wordsIn).join('\n');
  }

  /** Throws an error of kind `invalid` for an address that is not on the page. */
  resolve(json: unknown, field = ''): unknown {
    if (Array.isArray(json)) return json.map((item) => this.resolve(item, field));
    if (isRecord(json)) return mapFields(json, (value, key) => this.resolve(value, key));
    if (typeof json !== 'string') return json;
    const isLink = this.linkFields.has(field) || LINK_NAME.test(field);
    const id = ID.exec(json)?.[1];
    const href = id && this.page.elements.get(id)?.href;
    // In any other field, "e12" may be what the page says.
    if (href && (isLink || (json === id && !this.#isWritten(id)))) return href;
    return ABSOLUTE.test(json) || (isLink && (id || RELATIVE.test(json))) ? this.#checked(json) : json;
  }

  #checked(given: string): string {
    const address = URL.canParse(given, this.page.url) ? new URL(given, this.page.url).href : given;
    if (this.#addresses.has(address)) return address;
    if (ABSOLUTE.test(given) && this.#isWritten(given)) return given;
    throw new TabwrightError(
      'invalid',
      `${quote(given)} is not a link on the page. Give a link's id, such as "e12", or null.`,
    );
  }

  /** Whether the page has these characters as a word of their own. */
  #isWritten(word: string): boolean {
    return new RegExp(`(?<!\\w)${literalPattern(word)}(?![\\w/-]|\\.\\w)`).test(this.#text);
  }
}

function mapFields(
  record: Record<string, unknown>,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

// Carries variables into the addresses that a recording opens.
import type { Variables } from '../core/action.ts';
import { fill, placeholdersIn } from '../core/placeholders.ts';
import type { Bindings } from './bindings.ts';
import { decoded } from './patterns.ts';

/** All that comes before the path, and the rest. */
export function splitAddress(url: string): [string, string] {
  const [site = ''] = /^(\w+:\/\/)?[^/?#]*/.exec(url) ?? [];
  return [site, url.slice(site.length)];
}

/** An address with variables in place of their values, however those were encoded. */
export function addressTemplate(url: string, bindings: Bindings): string {
  if (Object.values(bindings.values).includes(url)) return bindings.entered(url);
  const [site, rest] = splitAddress(url);
  // A site that came from a variable, but was written out, would not follow it.
  const written = Object.entries(bindings.values).filter(([, value]) => site && String(value).includes(site));
  bindings.fix(written.map(([name]) => name));
  const templated = rest.replace(/[^/?#&=]+/g, (part, at: number) => {
    // A parameter's name is never data.
    if (rest[at + part.length] === '=') return bindings.bind(part);
    const template = bindings.entered(decoded(rest.lastIndexOf('?', at) < 0 ? part : part.replaceAll('+', ' ')));
    if (!placeholdersIn(template).length) return part;
    return template.replace(/\{\{[^{}]*\}\}|[^{]+|\{/g, (piece) =>
      piece.startsWith('{{') ? piece : encodeURIComponent(piece),
    );
  });
  return bindings.bind(site) + templated;
}

/** Values are encoded, so that one with `&` or `#` in it stays one value. Those in the site are left to the executor. */
export function fillAddress(template: string, variables: Variables = {}): string {
  const [site, rest] = splitAddress(template);
  const [path = '', ...query] = rest.split(/(?=\?)/);
  const encoded = (mend: (text: string) => string): Variables =>
    Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, mend(encodeURIComponent(value))]));
  const inPath = encoded((text) => text.replaceAll('%2F', '/'));
  return site + fill(path, inPath) + fill(query.join(''), encoded(String));
}

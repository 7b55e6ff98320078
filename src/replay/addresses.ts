// Carries variables into the URLs that a recording opens, and says whether the browser is where it was.
import { placeholdersIn } from '../core/placeholders.ts';
import type { Bindings } from './bindings.ts';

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
  bindings.doubt(written.map(([name]) => name));
  const templated = rest.replace(/[^/?#&=]+/g, (part, at: number) => {
    // A parameter's name is never data.
    if (rest[at + part.length] === '=') return bindings.carry(part);
    const template = bindings.entered(decoded(rest.lastIndexOf('?', at) < 0 ? part : part.replaceAll('+', ' ')));
    if (!placeholdersIn(template).length) return part;
    return template.replace(/\{\{[^{}]*\}\}|[^{]+|\{/g, (piece) =>
      piece.startsWith('{{') ? piece : encodeURIComponent(piece),
    );
  });
  return bindings.carry(site) + templated;
}

/** A URL without its query or an anchor. In a single-page application, the fragment is the route. */
export function placeOf(url: string): string {
  return url.replace(/[?#].*/s, '').replace(/\/$/, '') + (/#!?\/[^?]+/.exec(url)?.[0] ?? '');
}

/** The place of a URL, with `*` for each segment that has a digit and `**` for each that comes from a variable. */
export function placePattern(url: string, bindings: Bindings): string {
  const values = Object.values(bindings.values).map(String);
  const general = (segment: string, index: number): string => {
    if (index <= 2) return index === 2 && values.some((value) => value.includes(segment)) ? '**' : segment;
    const text = decoded(segment);
    if (bindings.tracesIn(text.replaceAll('_', ' ')).length || values.includes(text)) return '**';
    return /\d/.test(text) ? '*' : segment;
  };
  return placeOf(url).split('/').map(general).join('/');
}

/** `url` without its origin, where that is the page's. */
export function seenFrom(pageUrl: string, url: string): string {
  const [site, rest] = splitAddress(url);
  return site === splitAddress(pageUrl)[0] ? rest || '/' : url;
}

export function isAt(pattern: string, url: string): boolean {
  const [wanted, found] = [pattern.toLowerCase().replace(/\/$/, '').split('/'), placeOf(url).toLowerCase().split('/')];
  const isSegment = (segment: string, index: number): boolean =>
    wanted[index] === '**' || wanted[index] === segment || (wanted[index] === '*' && /\d/.test(segment));
  return wanted.length === found.length && found.every(isSegment);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

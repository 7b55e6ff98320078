// Text that is expected to come back, allowing for the counts, times and references that differ each time.
import type { Variables } from '../core/action.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import { fill } from '../core/placeholders.ts';
import { fold } from '../core/text.ts';
import type { Bindings } from './bindings.ts';

const WILDCARDS: Record<string, string> = { '*': String.raw`(?=[^\s/]*[\d*])[^\s/]+`, '**': '[^/]+' };

/** Replaces each word that has a digit with `*`. */
export function masked(template: string): string {
  return template.replace(/[^\s/]+/g, (word) => (/\d/.test(word) && !word.includes('{{') ? '*' : word));
}

/** Makes a test for text that is all of `pattern`. */
export function matcher(pattern: string, variables: Variables | undefined): (text: string) => boolean {
  const source = pattern
    .split(/(?<=^|[\s/])(\*\*?)(?=$|[\s/])/)
    .map((part, index) =>
      index % 2 ? WILDCARDS[part] : literalPattern(fold(`<${fill(part, variables)}>`).slice(1, -1)),
    )
    .join('');
  const expression = new RegExp(`^${source}$`, 'u');
  return (text) => expression.test(fold(text));
}

/** An address without its query or an anchor. In a single-page application, the fragment is the route. */
export function placeOf(url: string): string {
  return url.replace(/[?#].*/s, '').replace(/\/$/, '') + (/#!?\/[^?]+/.exec(url)?.[0] ?? '');
}

export function placePattern(url: string, bindings: Bindings): string {
  const values = Object.values(bindings.values).map(String);
  const general = (segment: string, index: number): string => {
    if (index <= 2) return index === 2 && values.some((value) => value.includes(segment)) ? '**' : segment;
    const isVariable = bindings.tracesIn(decoded(segment)).length > 0 || values.includes(decoded(segment));
    return isVariable ? '**' : masked(segment);
  };
  return placeOf(url).split('/').map(general).join('/');
}

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

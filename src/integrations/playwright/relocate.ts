// Lets a recording that was made at one address serve at another: another port or host, or a fresh id in the path.
import type { Variables } from '../../core/action.ts';
import { literalPattern } from '../../core/literal-pattern.ts';
import type { Observation } from '../../core/observation.ts';
import { mapStrings } from '../../core/placeholders.ts';
import { hasPhrase } from '../../core/text.ts';
import { seenFrom, splitAddress } from '../../replay/addresses.ts';
import { PageFacts } from '../../replay/page-facts.ts';
import type { ExpectedPage, Recording } from '../../replay/recording.ts';

const BASE = '<baseURL>';
const ORIGIN = '<origin>';
/** A shorter id could as well be a quantity or a price. */
const SHORTEST_UNIQUE_ID = 5;

/** What a page's addresses are relative to: `baseURL` if the page is there, and otherwise its own origin. */
export function baseOf(pageUrl: string, baseURL: string | undefined): string | undefined {
  const [page, base] = [pageUrl, baseURL ?? ''].map((url) => (/^https?:/.test(url) ? new URL(url) : undefined));
  if (base && (!page || page.origin === base.origin)) return new URL('.', base).href.slice(0, -1);
  return page?.origin;
}

/** With marks in place of the base, which a URL pattern writes with `*` for each segment that has a digit. */
export function withoutBase<T>(value: T, base: string | undefined): T {
  if (!base) return value;
  const { origin } = new URL(base);
  const masked = origin + base.slice(origin.length).replace(/[^/]*\d[^/]*/g, '*');
  const anyOf = (...urls: string[]): RegExp =>
    new RegExp(`(${urls.map(literalPattern).join('|')})(?![\\w:-]|\\.\\w)`, 'g');
  return mapStrings(value, (text) => text.replace(anyOf(base, masked), BASE).replace(anyOf(origin), ORIGIN));
}

export function withBase<T>(value: T, base: string | undefined): T {
  return base
    ? mapStrings(value, (text) => text.replaceAll(BASE, base).replaceAll(ORIGIN, new URL(base).origin))
    : value;
}

/** A recording has its forms' destinations as paths. Only a whole address can be moved to another base. */
export function withWholeDestinations(recording: Recording): Recording {
  return mapDestinations(recording, (leadsTo, pageUrl) =>
    leadsTo.startsWith('/') ? splitAddress(pageUrl)[0] + leadsTo : leadsTo,
  );
}

/** Undoes `withWholeDestinations`. */
export function withDestinationsAsPaths(recording: Recording): Recording {
  return mapDestinations(recording, (leadsTo, pageUrl) => seenFrom(pageUrl, leadsTo));
}

function mapDestinations(recording: Recording, change: (leadsTo: string, pageUrl: string) => string): Recording {
  let pageUrl = recording.start;
  const steps = recording.steps.map((step) => {
    const { target, effect } = step;
    const changed = target?.leadsTo
      ? { ...step, target: { ...target, leadsTo: change(target.leadsTo, pageUrl) } }
      : step;
    pageUrl = effect?.url ?? pageUrl;
    return changed;
  });
  return { ...recording, steps };
}

/** The recording as it would have been made on `page`, whose address may have other ids than `recording.url` has. */
export function withIdsOf(page: Observation, recording: Recording, variables: Variables | undefined): Recording {
  const [then, now] = [partsOf(recording.url), partsOf(page.url)];
  const isId = (old: string, fresh: string): boolean =>
    (/\d/.test(old) && /\d/.test(fresh)) || (old.length === fresh.length && old.length > SHORTEST_UNIQUE_ID);
  const changes = then.flatMap((old, index) => (old === now[index] ? [] : { index, old, fresh: now[index] ?? '' }));
  if (then.length !== now.length || !changes.every(({ old, fresh }) => isId(old, fresh))) return recording;
  return changes.reduce((each, change) => withId(each, change, { page, variables }), recording);
}

/** A URL's segments, names and values, with the marks between them. */
function partsOf(url: string): string[] {
  return url.split(/([/?#&=])/);
}

function withId(
  recording: Recording,
  { index, old, fresh }: { index: number; old: string; fresh: string },
  { page, variables }: { page: Observation; variables: Variables | undefined },
): Recording {
  const prefix = partsOf(recording.url).slice(0, index).join('');
  const inUrl = (url: string, from: string[], to: string): string => {
    const parts = partsOf(url);
    return from.includes(parts[index] ?? '') ? parts.with(index, to).join('') : url;
  };
  const inPattern = (url: string): string => inUrl(url, ['*', old], '**');
  const inPage = <Page extends ExpectedPage>(expected: Page): Page =>
    expected.url ? { ...expected, url: inPattern(expected.url) } : expected;

  const word = new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.,])${literalPattern(old)}(?![\\p{L}\\p{N}]|[.,]\\d)`, 'gu');
  const isUnique = old.length >= SHORTEST_UNIQUE_ID;
  const everywhere = <T>(value: T): T =>
    isUnique ? mapStrings(value, (text) => text.replace(word, () => fresh)) : value;
  // A short id that was typed may have been copied from the page, so the replay has to see that the page has changed.
  const wasEntered = recording.steps.some(({ action: { url: _, ...fields } }) =>
    hasPhrase(JSON.stringify(fields), old),
  );
  const shows = (text: string): boolean => PageFacts.of(page).shows(text, variables);
  const whereShown = <T>(value: T): T =>
    mapStrings(value, (text) => {
      const renewed = text.replace(word, () => fresh);
      return renewed !== text && !wasEntered && !shows(text) && shows(renewed) ? renewed : text;
    });

  const steps = recording.steps.map(({ action, target, inputs, effect, ...rest }) => ({
    ...rest,
    action: String(action.url).startsWith(prefix)
      ? { ...action, url: inUrl(String(action.url), [old], fresh) }
      : action,
    target: target && {
      ...target,
      group: whereShown(target.group),
      leadsTo: target.leadsTo && inPattern(target.leadsTo),
    },
    inputs: whereShown(inputs),
    effect: effect && inPage(effect),
  }));
  return {
    ...recording,
    url: inUrl(recording.url, [old], fresh),
    start: inPattern(recording.start),
    steps: everywhere(steps),
    end: everywhere(inPage(whereShown(recording.end))),
  };
}

// Times, tokens and money as people read them.
import { plural } from '../core/text.ts';
import type { Spending } from '../core/usage.ts';

export function duration(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1_000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1_000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function dollars(usd: number | undefined): string {
  return usd === undefined ? 'unknown' : `$${usd.toFixed(usd > 0 && usd < 1 ? 4 : 2)}`;
}

export function tokens({ inputTokens, outputTokens }: Pick<Spending, 'inputTokens' | 'outputTokens'>): string {
  return (inputTokens + outputTokens).toLocaleString('en');
}

/** Such as `2 calls · 1,830 tokens · $0.0071`. */
export function spending(spent: Spending): string {
  if (!spent.calls) return 'no model calls';
  const cost = spent.costUsd === undefined ? [] : [dollars(spent.costUsd)];
  return [plural(spent.calls, 'call'), `${tokens(spent)} tokens`, ...cost].join(' · ');
}

export function percent(share: number | null): string {
  return share === null ? '–' : `${Math.round(share * 100)}%`;
}

/** In the reader's own language and time zone. */
export function dateTime(time: string | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

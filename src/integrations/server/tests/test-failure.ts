// What a tester is told of a test that failed.
import type { LogEntry } from '../../../core/action.ts';
import { performedIn } from '../../../core/performed.ts';
import type { Run } from '../../../core/run.ts';
import { actionLabel } from '../../../report/step-display.ts';
import { inPlainWords } from '../plain-words.ts';
import type { TestFailure } from '../schemas.ts';

const MOST_LOGS = 8;

/** `unread` is what the page logged and nobody has read: as it loaded and between actions too. */
export function describeFailure({ steps, message, verification, error }: Run, unread: LogEntry[]): TestFailure {
  const performed = performedIn(steps, { unfold: () => true });
  const last = performed.at(-1);
  const logs = [...performed.flatMap(({ result }) => result.logs ?? []), ...unread];
  const latest = (entries: LogEntry[]): string[] => [...new Set(entries.map(({ text }) => text))].slice(-MOST_LOGS);
  const isCheckToBlame = verification?.passed === false && error?.kind !== 'model';
  return {
    summary: inPlainWords((isCheckToBlame && verification.reason) || message),
    after: last && actionLabel(last.action, last.result.element),
    requests: latest(logs.filter(({ kind }) => kind === 'request')),
    errors: latest(logs.filter(({ kind }) => kind !== 'request')),
  };
}

/** The whole of it, for a terminal or a CI report. */
export function failureLines({ summary, after, requests, errors }: TestFailure): string[] {
  return [
    summary,
    ...(after ? [`Last action: ${after}`] : []),
    ...requests.map((text) => `Request that failed: ${text}`),
    ...errors.map((text) => `Console error: ${text}`),
  ];
}

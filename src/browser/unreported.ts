// Playwright lists each of its calls in a trace and a test's report. One click of ours is dozens of them.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { CDPSession, Page } from 'playwright-core';

/** How Playwright hides the calls that it makes for itself. It is not public, so it may be missing. */
interface Reporting {
  _wrapApiCall?<T>(work: () => Promise<T>, options: { internal: true }): Promise<T>;
}

/** Does `work` without its Playwright calls being listed. */
export async function unreported<T>(owner: Page | CDPSession, work: () => Promise<T>): Promise<T> {
  // The promise is passed out in a box, since Playwright would rewrite the message and stack of its error.
  const start = async (): Promise<{ working: Promise<T> }> => ({ working: work() });
  const { working } = await ((owner as Reporting)._wrapApiCall?.(start, { internal: true }) ?? start());
  return working;
}

/** Keeps a protocol session of our own out of the lists, also when an event's listener uses it. */
export function unreportedSession(cdp: CDPSession): CDPSession {
  const send = cdp.send.bind(cdp);
  // Playwright takes and parses a stack trace for each call, so every message is sent as a part of one.
  const scope = unreported(cdp, async () => AsyncLocalStorage.snapshot());
  cdp.send = async (...args) => (await scope)(() => send(...args));
  return cdp;
}

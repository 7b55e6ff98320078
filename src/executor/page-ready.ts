// Waits for a page that is not worth looking at yet, which would cost a planner a turn.
import type { FrameContext } from '../browser/frame-context.ts';
import type { Tab } from '../browser/tab.ts';
import { abortable, checkSignal, Deadline, pause } from '../core/deadline.ts';
import { isKind, TabwrightError } from '../core/errors.ts';

const POLL_MS = 50;
/** A blank page gives no sign that anything is coming. */
const LONGEST_BLANK_MS = 10_000;

/** Documents that were waited for in vain. They are taken as they are from then on. */
const givenUp = new WeakSet<FrameContext>();

/** Returns when the page answers, shows something and has its scripts, or after `ms`. Only `signal` makes it throw. */
export async function untilPageIsReady(tab: Tab, ms: number, signal: AbortSignal): Promise<void> {
  const deadline = new Deadline(ms, () => new TabwrightError('timeout', 'The page is not ready.'), signal);
  const release = tab.attend(deadline.signal);
  let frame: FrameContext | undefined;
  try {
    for (let blankUntil = performance.now() + LONGEST_BLANK_MS; ; await pause(POLL_MS, deadline.signal)) {
      frame = await tab.mainFrame();
      if (givenUp.has(frame) || frame.isStalled || tab.dialog) return;
      await tab.traffic.scriptsArrived(deadline.signal);
      const awaited = await abortable(frame.call('whatIsAwaited'), deadline.signal).catch((error) => {
        if (isKind(error, 'stale')) return 'busy';
        throw error;
      });
      if (!awaited) return;
      if (awaited !== 'blank') blankUntil = performance.now() + LONGEST_BLANK_MS;
      else if (performance.now() > blankUntil) break;
    }
  } catch {
    // The observation says what is wrong with the page.
    checkSignal(signal);
  } finally {
    release();
    deadline.end();
  }
  if (frame && !tab.dialog) givenUp.add(frame);
}

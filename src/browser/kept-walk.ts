// A document keeps its last walk for as long as nothing has changed, so one walk serves an action's result, the
// observation after it, and the next action's "before".
import type { CDPSession } from 'playwright-core';
import type { WalkOptions } from '../core/page-tree.ts';
import type { FrameContext } from './frame-context.ts';
import type { FromWalk } from './in-page/capture.ts';

/** With tags and line breaks, a default observation holds about this many characters. */
const OBSERVED_CHARACTERS = 12_000;

/** What the browser counts. One that it does not is `NaN`, which is never taken to have stayed the same. */
export interface BrowserCounts {
  /** How often it has worked out styles and layout. */
  passes: number;
  /** How many of the page's listeners have been added and not yet collected. */
  listeners: number;
  heap: number;
}

export type Walked<T> = FromWalk<T> & BrowserCounts;

const counting = new WeakMap<CDPSession, Promise<unknown>>();

/** The document's tree, as JSON. */
export function captureOf(frame: FrameContext, options: WalkOptions): Promise<Walked<string>> {
  return fromWalk(frame, (passes) => frame.call('capture', options, passes));
}

/** A number that changes when as much of the document as an observation covers would look different. */
export async function fingerprintOf(frame: FrameContext): Promise<number> {
  return (await fromWalk(frame, (passes) => frame.call('fingerprint', OBSERVED_CHARACTERS, passes))).value;
}

async function fromWalk<T>(frame: FrameContext, ask: (passes?: number) => Promise<FromWalk<T>>): Promise<Walked<T>> {
  const before = await countsOf(frame);
  const answer = await ask(Number.isNaN(before.passes) ? undefined : before.passes);
  const after = answer.wasKept ? await countsOf(frame) : before;
  return { ...after, ...(answer.wasKept && after.passes !== before.passes ? await ask(after.passes) : answer) };
}

/** The question jumps the queue, so none is sent alongside it. */
function countsOf(frame: FrameContext): Promise<BrowserCounts> {
  const { cdp } = frame;
  return frame.ask(async () => {
    if (!counting.has(cdp)) counting.set(cdp, cdp.send('Performance.enable'));
    await counting.get(cdp);
    const { metrics } = await cdp.send('Performance.getMetrics');
    const count = (name: string): number => metrics.find((metric) => metric.name === name)?.value ?? Number.NaN;
    return {
      passes: count('RecalcStyleCount') + count('LayoutCount'),
      listeners: count('JSEventListeners'),
      heap: count('JSHeapUsedSize'),
    };
  });
}

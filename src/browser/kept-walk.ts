// A document keeps its last walk for as long as nothing has changed, so one walk serves an action's result, the
// observation after it, and the next action's "before".
import type { CDPSession } from 'playwright-core';
import type { WalkOptions } from '../core/page-tree.ts';
import type { FrameContext } from './frame-context.ts';
import type { FromWalk } from './in-page/capture.ts';

/** With tags and line breaks, a default observation holds about this many characters. */
const OBSERVED_CHARACTERS = 12_000;

const counting = new WeakMap<CDPSession, Promise<unknown>>();

/** The document's tree, as JSON. */
export async function captureOf(frame: FrameContext, options: WalkOptions): Promise<string> {
  if (options.around !== undefined) return (await frame.call('capture', options)).value;
  return fromWalk(frame, (passes) => frame.call('capture', options, passes));
}

/** A number that changes when as much of the document as an observation covers would look different. */
export function fingerprintOf(frame: FrameContext): Promise<number> {
  return fromWalk(frame, (passes) => frame.call('fingerprint', OBSERVED_CHARACTERS, passes));
}

async function fromWalk<T>(frame: FrameContext, ask: (passes: string) => Promise<FromWalk<T>>): Promise<T> {
  const passes = await passesOf(frame);
  const { value, wasKept } = await ask(passes);
  const after = wasKept ? await passesOf(frame) : passes;
  return after === passes ? value : (await ask(after)).value;
}

/** How often the browser has worked out styles and layout. The question jumps the queue, so none is sent alongside it. */
function passesOf(frame: FrameContext): Promise<string> {
  const { cdp } = frame;
  return frame.ask(async () => {
    if (!counting.has(cdp)) counting.set(cdp, cdp.send('Performance.enable'));
    await counting.get(cdp);
    const { metrics } = await cdp.send('Performance.getMetrics');
    const counts = metrics.filter(({ name }) => name === 'RecalcStyleCount' || name === 'LayoutCount');
    // A browser that does not count is never taken to be still.
    return counts.length === 2 ? counts.map(({ value }) => value).join() : String(Math.random());
  });
}

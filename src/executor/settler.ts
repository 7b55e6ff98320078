// Waits for what an action caused, and for nothing else.

import type { FrameContext } from '../browser/frame-context.ts';
import type { Tick } from '../browser/in-page/timers.ts';
import type { PendingActivity } from '../browser/pending-activity.ts';
import type { Tab } from '../browser/tab.ts';
import { abortable, checkSignal, ignore, pause, within } from '../core/deadline.ts';
import { isKind } from '../core/errors.ts';

/** Timers and animations are followed for this long after the last input or response. */
const LONGEST_TIMERS_MS = 2_500;
/** A spinner that the action brought up is watched for this long. */
const LONGEST_BUSY_MS = 2_500;
const DOWNLOAD_START_MS = 3_000;
/** For how long a page that a script opened, or one that still waits for an answer, may go on to send something. */
const UNWATCHED_MS = 3_000;
const POLL_MS = 25;
/** Masks and code boxes do their work from timers no longer than this. */
export const SHORT_TIMER_MS = 60;
/** A page whose scripts cannot run never answers a tick. */
const TICK_PATIENCE_MS = 2_000;

export interface SettleOptions {
  /** Whether to leave the page's timers running, when the next of them is due in `ms`. */
  leaves?(ms: number): boolean;
  /** Called as the page is first asked, so that its own question goes out in the same round trip. */
  alongside?(): void;
}

/** Follows one action in one tab, from just before its input until the page is still. */
export class Settler {
  readonly activity: PendingActivity;
  /** The last settling left timers running. */
  isCutShort = false;
  readonly #armed = new Set<FrameContext>();
  readonly #busyBefore = new WeakMap<FrameContext, number>();
  #downloadsExpected = 0;
  #laterMs = 0;
  #messaged: Tick['messaged'];
  #isHarmless = false;

  constructor(
    readonly tab: Tab,
    /** How many downloads have begun since the action did. */
    private readonly downloadsBegun: () => number,
  ) {
    this.activity = tab.traffic.begin(tab.patienceFor());
    if (tab.dialog) for (const frame of tab.armed) this.#armed.add(frame);
  }

  /** Starts following the timers of a document that is about to get input, and of those around it. */
  async arm(frame: FrameContext): Promise<void> {
    const frames = [];
    for (let at: FrameContext | undefined = frame; at; at = at.owner?.frame) if (!this.#armed.has(at)) frames.push(at);
    await Promise.all(
      frames.map(async (each) => {
        this.#armed.add(each);
        const [busy] = await Promise.all([each.call('busySigns'), each.timers('arm')]);
        this.#busyBefore.set(each, busy);
      }),
    );
  }

  /**
   * Ends early when a dialog opens or the tab closes. `frames` is how often the page must draw first. Returns whether
   * the first look at the page was also the last.
   */
  async settle(signal: AbortSignal, frames: number, { leaves, alongside }: SettleOptions = {}): Promise<boolean> {
    this.isCutShort = false;
    const { tab, activity } = this;
    let timersUntil = performance.now() + LONGEST_TIMERS_MS;
    let busyUntil = timersUntil;
    for (let draws = frames, isFirst = true; !tab.dialog && !tab.closed; isFirst = false) {
      checkSignal(signal);
      if (!activity.idle) {
        await activity.change(POLL_MS);
        timersUntil = performance.now() + LONGEST_TIMERS_MS;
        busyUntil = performance.now() + (activity.overdue ? 0 : LONGEST_BUSY_MS);
        // What a new page loads lazily is asked for only after its first frame.
        draws = activity.navigated ? 2 : 1;
        continue;
      }
      const state = await abortable(this.#tick(draws, isFirst ? alongside : undefined), signal);
      draws = 0;
      if (!activity.idle || !state) continue;
      const now = performance.now();
      this.isCutShort = state.wait > 0 && leaves?.(state.wait) === true;
      if (this.isCutShort) return isFirst;
      if (state.wait && now < timersUntil) {
        await pause(Math.min(state.wait, POLL_MS), signal);
        draws = state.wait <= POLL_MS ? 1 : 0;
      } else if (state.busy && now < busyUntil) await pause(POLL_MS, signal);
      else return isFirst;
    }
    return false;
  }

  /** Whether the page sent a message to a peer or a shared worker, whose requests cannot be seen from the tab. */
  async sentUnseen(): Promise<boolean> {
    if (this.#messaged !== 'port') return this.#messaged === 'peer';
    const listing = this.tab.cdp().then((cdp) => cdp.send('Target.getTargets'));
    const { targetInfos = [] } = (await listing.catch(ignore)) ?? {};
    const own = targetInfos.find(({ targetId }) => targetId === this.tab.traffic.mainFrameId);
    const originOf = (url: string): string => (URL.canParse(url) ? new URL(url).origin : url);
    return targetInfos.some(
      ({ type, url, browserContextId }) =>
        type === 'shared_worker' &&
        browserContextId === own?.browserContextId &&
        originOf(url) === originOf(own?.url ?? ''),
    );
  }

  /** How long until the last timer is due that the action has left running. */
  get laterMs(): number {
    return this.#laterMs;
  }

  /** The action was a search, so what it has left going is not taken for a delayed write. */
  sendsNothingLater(): void {
    this.#isHarmless = true;
  }

  /** Instead of `end`, when the next action is to go on following the same timers. */
  handOn(): void {
    this.activity.repeats.clear();
    this.tab.traffic.sends.end(LONGEST_TIMERS_MS);
    for (const frame of this.#armed) this.tab.armed.add(frame);
  }

  /** While a dialog is open the timers stay wrapped, for the answer's sake. */
  end(): void {
    const { overdue, navigationReason } = this.activity;
    const isUnwatched = this.#armed.size > 0 && (overdue || navigationReason === 'scriptInitiated');
    const laterMs = Math.max(this.#laterMs, isUnwatched || this.isCutShort ? UNWATCHED_MS : 0);
    this.tab.traffic.end(this.activity, this.#isHarmless ? 0 : laterMs);
    if (!this.#isHarmless && !this.activity.sends.size) this.tab.traffic.sends.watchQueue(this.activity);
    for (const frame of this.#armed) this.tab.armed.add(frame);
    if (!this.tab.dialog) this.tab.disarm();
  }

  /** Nothing is returned when the page changed while it was being asked. */
  async #tick(frames: number, alongside?: () => void): Promise<{ wait: number; busy: boolean } | undefined> {
    try {
      const main = await this.tab.mainFrame();
      const live = [...new Set([main, ...this.#armed])].filter((frame) => frame.alive);
      const asking = Promise.all(live.map((frame) => this.#tickIn(frame, frames)));
      alongside?.();
      const states = await asking;
      const downloads = states.reduce((sum, state) => sum + state.downloads, 0);
      if (downloads > Math.max(this.downloadsBegun(), this.#downloadsExpected))
        this.activity.expectArrival('download', DOWNLOAD_START_MS);
      this.#downloadsExpected = downloads;
      this.#laterMs = Math.max(0, ...states.map((state) => state.laterMs));
      for (const { messaged } of states) if (this.#messaged !== 'peer') this.#messaged = messaged ?? this.#messaged;
      return { wait: Math.max(0, ...states.map((state) => state.wait)), busy: states.some((state) => state.busy) };
    } catch (error) {
      // A page holds its answers back while it is being replaced.
      if (isKind(error, 'stale', 'dialog') || this.tab.closed || (isKind(error, 'timeout') && !this.activity.idle))
        return undefined;
      throw error;
    }
  }

  async #tickIn(frame: FrameContext, frames: number): Promise<Tick & { busy: boolean }> {
    if (!this.#armed.has(frame)) await within(TICK_PATIENCE_MS, frame.call('parsed'));
    // With no frame to wait for, both questions go out together.
    const ticked = within(TICK_PATIENCE_MS, frame.timers('tick', frames));
    const countSigns = (): Promise<number> => frame.call('busySigns');
    const [tick, signs] = await Promise.all([ticked, frames ? ticked.then(countSigns) : countSigns()]);
    const busy = signs > (this.#busyBefore.get(frame) ?? 0);
    return { wait: 0, laterMs: 0, downloads: 0, ...tick, busy };
  }
}

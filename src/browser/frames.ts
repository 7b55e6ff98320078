import type { CDPSession, Frame, Page } from 'playwright-core';
import { ignore, within } from '../core/deadline.ts';
import { frameIdOf } from './discovery.ts';
import { FrameContext, type FrameHost } from './frame-context.ts';
import { unreported, unreportedSession } from './unreported.ts';

/** The documents of one tab, and the protocol sessions that reach them: a frame from another site has its own. */
export class Frames {
  /** Hears of each new session, before it is prepared. */
  onSession: ((cdp: CDPSession) => void) | undefined;
  readonly #page: Page;
  readonly #host: FrameHost;
  readonly #prepare: (cdp: CDPSession) => Promise<unknown>;
  readonly #frames = new Map<string, FrameContext>();
  /** Sessions by the frame at their root. */
  readonly #sessions = new Map<string, CDPSession>();
  readonly #remote = new Map<Frame, Promise<unknown>>();
  readonly #frameIds = new WeakMap<FrameContext, Map<number, string | undefined>>();
  #closed = false;

  /** `prepare` is given each new session. */
  constructor(page: Page, host: FrameHost, prepare: (cdp: CDPSession) => Promise<unknown>) {
    this.#page = page;
    this.#host = host;
    this.#prepare = prepare;
  }

  /** Connects to the tab's main frame, and from then on to every frame that needs a session. */
  async open(): Promise<{ cdp: CDPSession; frameId: string }> {
    const main = await this.#connect(this.#page.mainFrame());
    if (this.#closed) return main;
    this.#page.on('framenavigated', this.#follow);
    this.#page.frames().forEach(this.#follow);
    return main;
  }

  /** The documents that have been looked at and are still there. */
  get live(): FrameContext[] {
    return [...this.#frames.values()].filter((frame) => frame.alive);
  }

  contextOf(cdp: CDPSession, frameId: string, owner?: FrameContext['owner']): FrameContext {
    let frame = this.#frames.get(frameId);
    if (!frame?.alive || frame.cdp !== cdp || frame.owner?.frame !== owner?.frame) {
      this.#forget(frameId);
      frame = new FrameContext(this.#host, cdp, frameId, owner);
      this.#frames.set(frameId, frame);
    }
    return frame;
  }

  /** The document inside a frame element. */
  async inside(parent: FrameContext, key: number): Promise<FrameContext | undefined> {
    const known = this.#frameIds.get(parent) ?? new Map<number, string | undefined>();
    this.#frameIds.set(parent, known);
    const frameId = known.get(key) ?? (await frameIdOf(parent, key));
    if (!frameId) return undefined;
    known.set(key, frameId);
    if (!this.#sessions.has(frameId) && !this.#frames.get(frameId)?.alive)
      await within(1_000, Promise.all(this.#remote.values()));
    return this.contextOf(this.#sessions.get(frameId) ?? parent.cdp, frameId, { frame: parent, key });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#page.off('framenavigated', this.#follow);
    for (const frameId of this.#frames.keys()) this.#forget(frameId);
    await within(1_000, Promise.all([...this.#sessions.values()].map((cdp) => cdp.detach().catch(ignore))));
  }

  /** Playwright refuses a session for a frame that shares its parent's process, which is how the two are told apart. */
  readonly #follow = (frame: Frame): void => {
    if (!frame.parentFrame() || this.#remote.has(frame)) return;
    const forget = (): boolean => this.#remote.delete(frame);
    this.#remote.set(
      frame,
      this.#connect(frame).then(({ cdp }) => cdp.once('close', forget), forget),
    );
  };

  async #connect(frame: Frame): Promise<{ cdp: CDPSession; frameId: string }> {
    const page = this.#page;
    const cdp = unreportedSession(
      await unreported(page, () => page.context().newCDPSession(frame.parentFrame() ? frame : page)),
    );
    // A frame's id is its target's, which the browser knows even while the page is frozen.
    const { targetId: frameId } = (await cdp.send('Target.getTargetInfo')).targetInfo;
    if (this.#closed) await cdp.detach();
    this.#sessions.set(frameId, cdp);
    cdp.once('close', () => this.#sessions.get(frameId) === cdp && this.#sessions.delete(frameId));
    cdp.on('Page.frameNavigated', ({ frame: { id } }) => this.#forget(id));
    cdp.on('Page.frameDetached', (event) => this.#forget(event.frameId));
    this.onSession?.(cdp);
    this.#prepare(cdp).catch(ignore);
    return { cdp, frameId };
  }

  #forget(frameId: string): void {
    const frame = this.#frames.get(frameId);
    if (!frame) return;
    frame.alive = false;
    this.#frames.delete(frameId);
    for (const child of this.#frames.values()) if (child.owner?.frame === frame) this.#forget(child.frameId);
  }
}

// The browser's tabs, frames and workers, as reached from its own protocol session. Playwright offers a session only for
// a page that it has finished setting up, which is too late for a guard.
import type { CDPSession } from 'playwright-core';
import { ignore, within } from '../core/deadline.ts';

export interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  browserContextId?: string;
  canAccessOpener?: boolean;
}

/** A reply or an event. */
export interface CdpMessage {
  id?: number;
  result?: { identifier?: string; object?: { objectId?: string } };
  error?: { message: string };
  method?: string;
  params?: unknown;
}

/** A protocol session with one target. */
export interface Channel {
  /** Resolves with the reply, or with nothing if none comes in time. */
  send(method: string, params: object): Promise<CdpMessage | undefined>;
  close(): void;
}

const PATIENCE_MS = 5_000;
const MOST_REMEMBERED = 2_000;

export class Targets {
  readonly #owners = new Map<string, Promise<TargetInfo | undefined>>();
  readonly #listeners = new Map<string, (message: CdpMessage) => void>();

  constructor(readonly cdp: CDPSession) {
    cdp.on('Target.receivedMessageFromTarget', ({ sessionId, message }) =>
      this.#listeners.get(sessionId)?.(JSON.parse(message)),
    );
    cdp.on('Target.detachedFromTarget', ({ sessionId }) => this.#listeners.delete(sessionId));
  }

  async list(...types: string[]): Promise<TargetInfo[]> {
    return (await this.cdp.send('Target.getTargets')).targetInfos.filter(({ type }) => types.includes(type));
  }

  async connect(targetId: string, onEvent: (event: CdpMessage) => void = ignore): Promise<Channel> {
    const { cdp } = this;
    const { sessionId } = await cdp.send('Target.attachToTarget', { targetId, flatten: false });
    const waiting = new Map<number, (reply: CdpMessage) => void>();
    let lastId = 0;
    this.#listeners.set(sessionId, (message) => (message.id ? waiting.get(message.id) : onEvent)?.(message));
    return {
      send(method, params) {
        const id = ++lastId;
        const replied = new Promise<CdpMessage>((resolve, reject) => {
          waiting.set(id, resolve);
          cdp
            .send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method, params }) })
            .catch(reject);
        });
        return within(PATIENCE_MS, replied).finally(() => waiting.delete(id));
      },
      close: () => void cdp.send('Target.detachFromTarget', { sessionId }).catch(ignore),
    };
  }

  /** The tab that holds a frame, or the worker of that id. Nothing, if it has gone. */
  ownerOf(frameId: string): Promise<TargetInfo | undefined> {
    const owner = this.#owners.get(frameId) ?? this.#find(frameId).catch(ignore);
    if (this.#owners.size >= MOST_REMEMBERED) this.#owners.clear();
    this.#owners.set(frameId, owner);
    return owner;
  }

  async #find(frameId: string): Promise<TargetInfo | undefined> {
    const own = (await this.cdp.send('Target.getTargetInfo', { targetId: frameId }).catch(ignore))?.targetInfo;
    if (own && own.type !== 'iframe') return own;
    const searches = (await this.list('page')).map(async (page) =>
      (await this.#holds(page, frameId)) ? page : Promise.reject(),
    );
    return Promise.any(searches).catch(() => own);
  }

  /**
   * The browser answers this question itself. One that the page had to answer would wait for ever behind a synchronous
   * request, which is held until the answer comes.
   */
  async #holds({ targetId }: TargetInfo, frameId: string): Promise<boolean> {
    const channel = await this.connect(targetId);
    const reply = await channel.send('Storage.getStorageKeyForFrame', { frameId }).finally(channel.close);
    return reply !== undefined && (!reply.error || /opaque/i.test(reply.error.message));
  }
}

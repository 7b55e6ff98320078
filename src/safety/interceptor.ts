// Holds every request of the browser, and fails those of one context that its policies forbid. Only the browser's own
// session sees them all: a page's misses its popups, and Playwright's routes miss redirects.
import type { CDPSession } from 'playwright-core';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import { unreportedSession } from '../browser/unreported.ts';
import { ignore } from '../core/deadline.ts';
import { ConfigError } from '../core/errors.ts';
import { SocketGuard } from './socket-guard.ts';
import type { SocketLimits } from './socket-rules.ts';
import { type TargetInfo, Targets } from './targets.ts';

/** A request that was stopped. */
export interface BlockedRequest {
  url: string;
  reason: string;
  /** It would have opened a page in a tab. */
  opens: boolean;
}

interface HeldRequest {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string };
  responseStatusCode?: number;
  responseErrorReason?: string;
  responseHeaders?: Array<{ name: string; value: string }>;
}

export interface RequestPolicy {
  /** Why a request is forbidden, if it is. It may take a look-up of the host. */
  reasonAgainst(url: string, isAsset: boolean): Promise<string | undefined>;
  /** Whether it is allowed, as far as can be told at once. */
  isPlainlyAllowed(url: string, isAsset: boolean): boolean;
  socketLimits(): SocketLimits;
  onRefusal(refusal: BlockedRequest): void;
}

export class Interceptor {
  readonly #targets: Targets;
  readonly #sockets: SocketGuard;
  /** Tabs of the same context that were open before and are not the session's, such as a person's own. */
  readonly #bystanders = new Set<string>();

  private constructor(
    private readonly cdp: CDPSession,
    private readonly contextId: string | undefined,
    private readonly session: Session,
    private readonly overseer: RequestPolicy,
  ) {
    this.#targets = new Targets(cdp);
    this.#sockets = new SocketGuard(this.#targets, this.#isGuarded, async (url) => {
      const reason = await overseer.reasonAgainst(url, false);
      if (reason) overseer.onRefusal({ url, reason, opens: false });
    });
  }

  static async start(session: Session, overseer: RequestPolicy): Promise<Interceptor> {
    const tab = await session.tab();
    const browser = tab.page.context().browser();
    if (!browser)
      throw new ConfigError('Origins cannot be limited on this page, because Playwright gives no browser for it.');
    const { browserContextId } = await infoOf(tab);
    const cdp = unreportedSession(await browser.newBrowserCDPSession());
    const interceptor = new Interceptor(cdp, browserContextId, session, overseer);
    try {
      await interceptor.#start();
      return interceptor;
    } catch (error) {
      await interceptor.stop();
      throw error;
    }
  }

  /** Call when the policies have changed. */
  update(): Promise<void> {
    return this.#sockets.update(this.overseer.socketLimits());
  }

  stop(): Promise<void> {
    return this.cdp.detach().catch(ignore);
  }

  async #start(): Promise<void> {
    const own = await Promise.all(this.session.tabs.map(async (tab) => (await infoOf(tab).catch(ignore))?.targetId));
    for (const { targetId } of await this.#targets.list('page'))
      if (!own.includes(targetId)) this.#bystanders.add(targetId);
    this.cdp.on('Fetch.requestPaused', (held) =>
      (held.responseStatusCode || held.responseErrorReason ? this.#checkResponse(held) : this.#decide(held)).catch(
        ignore,
      ),
    );
    await this.cdp.send('Fetch.enable', { patterns: [{}, { resourceType: 'Other', requestStage: 'Response' }] });
    const running = (await this.#targets.list('page', 'iframe', 'service_worker')).filter(this.#isGuarded);
    await Promise.all([
      this.#sockets.start(this.overseer.socketLimits()),
      ...running.map((target) => this.#reconnect(target).catch(ignore)),
    ]);
  }

  /** What is already loaded keeps its old way to the network, until interception is enabled on that target itself. */
  async #reconnect({ targetId }: TargetInfo): Promise<void> {
    const channel = await this.#targets.connect(targetId);
    await channel.send('Fetch.enable', { patterns: [{ urlPattern: 'nothing:' }] }).finally(channel.close);
  }

  readonly #isGuarded = ({ browserContextId, targetId }: TargetInfo): boolean =>
    browserContextId === this.contextId && !this.#bystanders.has(targetId);

  async #decide({ requestId, frameId, resourceType, request: { url, method } }: HeldRequest): Promise<unknown> {
    const isDocument = resourceType === 'Document';
    const isAsset = !isDocument && /^(GET|HEAD|OPTIONS)$/.test(method);
    const letThrough = (): Promise<unknown> => this.cdp.send('Fetch.continueRequest', { requestId });
    if (this.overseer.isPlainlyAllowed(url, isAsset)) return letThrough();
    const owner = await this.#targets.ownerOf(frameId);
    if (owner && !this.#isGuarded(owner)) return letThrough();
    const reason = await this.overseer.reasonAgainst(url, isAsset);
    if (!reason) return letThrough();

    // A request whose frame has gone may be anyone's. It is stopped to be safe, and not reported.
    const opens = isDocument && owner?.targetId === frameId;
    if (owner) this.overseer.onRefusal({ url, reason, opens });
    // An aborted navigation leaves the page where it was, rather than on an error page.
    await this.cdp.send('Fetch.failRequest', { requestId, errorReason: isDocument ? 'Aborted' : 'BlockedByClient' });
    return opens && this.#closeIfEmpty(frameId);
  }

  /**
   * Network emulation does not reach the sockets of a shared or a service worker, so a worker's script gets a header.
   * A file of speculation rules is dropped, since what they prefetch cannot be intercepted.
   */
  async #checkResponse({
    requestId,
    frameId,
    responseStatusCode,
    responseHeaders = [],
  }: HeldRequest): Promise<unknown> {
    const type = responseHeaders.find(({ name }) => /^content-type$/i.test(name))?.value ?? '';
    const { csp } = this.overseer.socketLimits();
    const isRules = /speculationrules/i.test(type);
    const owner = isRules || (csp && /script/i.test(type)) ? await this.#targets.ownerOf(frameId) : undefined;
    if (!owner || !this.#isGuarded(owner)) return this.cdp.send('Fetch.continueRequest', { requestId });
    if (isRules) return this.cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    const header = { name: 'Content-Security-Policy', value: csp ?? '' };
    return this.cdp.send('Fetch.continueResponse', {
      requestId,
      responseCode: responseStatusCode,
      responseHeaders: [...responseHeaders, header],
    });
  }

  /** A new tab whose first page was refused would stay blank, and be waited for. */
  async #closeIfEmpty(targetId: string): Promise<void> {
    const { url } = (await this.cdp.send('Target.getTargetInfo', { targetId })).targetInfo;
    if (url) return;
    await this.cdp.send('Target.closeTarget', { targetId });
    for (const tab of this.session.tabs) tab.traffic.arrived('popup');
  }
}

async function infoOf(tab: Tab): Promise<TargetInfo> {
  return (await (await tab.cdp()).send('Target.getTargetInfo')).targetInfo;
}

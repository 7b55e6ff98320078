// Notes what a tab sends, for the actions in progress and for those that have left something going.
import type { CDPSession, Page, Request, Response, WebSocket } from 'playwright-core';
import type { Habits } from './habits.ts';
import type { PendingActivity } from './pending-activity.ts';
import {
  carriesAny,
  isSameSite,
  isTelling,
  isWrite,
  type LateSend,
  pageOf,
  type QueuedSend,
  type Send,
  SendingPages,
  valuesInUrl,
} from './sends.ts';

/** A request, as the tab's own protocol session reports it. */
export interface PageRequest {
  requestId: string;
  frameId?: string;
  type?: string;
  request: { url: string; method: string; postData?: string };
  redirectResponse?: unknown;
}

const WRITE_PATIENCE_MS = 15_000;
/** How long after its timer is due a late send may still come. */
const LATE_SLACK_MS = 2_000;
const LONGEST_QUEUE_MS = 30_000;
const SCRIPTED_TYPES = new Set<string | undefined>(['XHR', 'Fetch', 'Script']);

export class SendWatcher {
  /** What the latest action to leave anything going has left. */
  lateSend: LateSend | undefined;
  #lateSends: LateSend[] = [];
  /** That of the latest action to be done with fields filled. */
  queuedSend: QueuedSend | undefined;
  /** Why each frame is about to load a document, in the protocol's words. */
  readonly #reasons = new Map<string, string>();
  /** The page that a script has taken the tab to, until the next action. It may be one that sends as it loads. */
  #arrival: { url?: string; from: string } | undefined;
  /** The context's other pages, while requests are heard that the tab's own session does not report. */
  #bystanders: Set<Page> | undefined;

  constructor(
    private readonly page: Page,
    private readonly activities: Set<PendingActivity>,
    private readonly habits: Habits,
  ) {
    page.on('worker', this.#listenElsewhere).on('websocket', this.#onWebSocket).on('close', this.release);
  }

  listen(cdp: CDPSession): void {
    cdp.on('Page.frameRequestedNavigation', ({ frameId, reason, disposition }) => {
      if (disposition === 'currentTab') this.#reasons.set(frameId, reason);
      else this.#listenElsewhere();
    });
    cdp.on('Page.windowOpen', this.#listenElsewhere);
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (this.#arrival && !frame.parentId) this.#arrival.url = frame.url;
    });
    cdp.on('Network.responseReceived', ({ requestId, response }) => this.#answered(requestId, response.status));
    cdp.on('Network.webSocketFrameSent', ({ response }) => this.#message('tab', response.payloadData));
  }

  /** An action is about to begin. */
  begin(): void {
    this.#arrival = undefined;
    if (this.#hasWorkers()) this.#listenElsewhere();
  }

  /** An action has ended, and what it set off may send something for `ms` more. */
  end(ms: number): void {
    if (ms > 0) {
      this.lateSend = { until: performance.now() + ms + LATE_SLACK_MS, seen: false };
      this.#lateSends = [...this.#openLateSends(), this.lateSend];
    }
    if (!this.activities.size && !this.#hasWorkers()) this.#stopListeningElsewhere();
  }

  /** An action has ended with no sign of a send. It counts as one if what the fields held is sent after all. */
  watchQueue({ form }: PendingActivity): void {
    const values = form?.fields.map(([, value]) => value).filter(isTelling) ?? [];
    if (values.length) this.queuedSend = { values, until: performance.now() + LONGEST_QUEUE_MS, seen: false };
  }

  #noteQueued(body: string | undefined, isHabitual: boolean): void {
    const queued = this.queuedSend;
    // A wizard's last step sends what its first was given.
    const isLaterInput = !isHabitual && [...this.activities].some(({ form }) => form);
    if (queued && !isLaterInput && queued.until > performance.now()) queued.seen ||= carriesAny(body, queued.values);
  }

  /** Whether a request that is made now, between two actions, may be the first one's doing. */
  get expectsLateSend(): boolean {
    return this.#openLateSends().length > 0;
  }

  /** The tab's document has been replaced by an action, so its timers have gone. */
  dropLateSends(): void {
    for (const late of this.#lateSends.splice(0)) late.until = 0;
  }

  readonly release = (): void => {
    this.page.off('worker', this.#listenElsewhere).off('websocket', this.#onWebSocket).off('close', this.release);
    this.#stopListeningElsewhere();
  };

  /** `isHabitual` says that the page makes such a request anyway. */
  requested(event: PageRequest, isMainFrame: boolean, isHabitual: boolean): void {
    const { requestId, frameId = '', type, request } = event;
    if (event.redirectResponse || !/^https?:/.test(request.url)) return;
    const { method, url, postData } = request;
    const loads = type !== 'Document' ? undefined : isMainFrame ? 'tab' : 'frame';
    const reason = loads && this.#reasons.get(frameId);
    if (loads) this.#reasons.delete(frameId);
    const writes = isWrite(method, postData) && type !== 'CSPViolationReport';
    const isForm = reason === 'formSubmissionGet';
    const from = this.page.url();
    if (loads === 'tab' && reason === 'scriptInitiated' && ![...this.activities].some(({ submitted }) => submitted))
      this.#arrival ??= { from };
    if (loads === 'tab' && isForm && !this.activities.size) SendingPages.of(this.page.context()).add(url, from);
    if ((writes && !isHabitual) || isForm) this.#noteLate(url);
    if (writes && isSameSite(url, from)) this.#noteQueued(postData, isHabitual);

    for (const activity of this.activities) {
      if (loads === 'tab') activity.navigationReason ??= reason;
      const values = activity.form?.fields.map(([, value]) => value) ?? [];
      let kind: Send['kind'] | undefined;
      if (writes) {
        activity.ownWrite(`${method} ${url}`);
        // A page may send what it has queued by the same request that it polls with.
        if (isHabitual && !carriesAny(postData, values)) continue;
        kind = type === 'Ping' || (activity.navigated && !loads) ? 'background' : 'write';
      } else if (isForm) kind = 'form';
      else if (!activity.navigated && reason !== 'anchorClick') {
        // After a write, the path of the next page names what was made.
        const carried = valuesInUrl(activity.submitted ? new URL(`/${new URL(url).search}`, url).href : url, values);
        // Another site's pixel is telemetry, but its script may be a mailing list's way to sign up.
        const isOwn = loads || isSameSite(url, from);
        if (isOwn ? carried.length : SCRIPTED_TYPES.has(type) && carried.some(isTelling)) kind = 'query';
      }
      if (kind) activity.noteSend(requestId, { kind, method, url, loads });
    }
  }

  #answered(key: unknown, status: number): void {
    for (const { sends } of this.activities) {
      const send = sends.get(key);
      if (send) send.status = status;
    }
  }

  /** The tab's session misses a worker's sockets, and Playwright those that were open before the tab was ours. */
  readonly #onWebSocket = (socket: WebSocket): void => {
    socket.on('framesent', ({ payload }) => this.#message('socket', payload.toString()));
  };

  #message(source: string, payload: string): void {
    // A heartbeat differs from the last only by its counter or its time.
    const habit = `${source} ${payload.slice(0, 200).replace(/\d+/g, '')}`;
    this.#noteQueued(payload, this.habits.has(habit));
    if (this.habits.has(habit)) return;
    if (!this.activities.size && !this.expectsLateSend) this.habits.learn(habit);
    const url = this.page.url();
    this.#noteLate(url);
    this.#markArrival();
    for (const activity of this.activities) activity.noteSend('message', { kind: 'message', method: '', url });
  }

  #noteLate(url: string): void {
    const now = performance.now();
    // During a later action, only a timer that is due about now may be the cause.
    const causes = this.#openLateSends().filter(
      ({ until }) => !this.activities.size || until - now < 2 * LATE_SLACK_MS,
    );
    for (const late of causes) late.seen = true;
    if (causes.length && isSameSite(url, this.page.url())) this.#markArrival();
  }

  /** A restore holds back the requests of a page that is loading, but neither its messages nor what it sends later. */
  #markArrival(): void {
    const { url, from } = this.#arrival ?? {};
    if (url && from) SendingPages.of(this.page.context()).add(url, from);
  }

  #openLateSends(): LateSend[] {
    return this.#lateSends.filter(({ until }) => until > performance.now());
  }

  #hasWorkers(): boolean {
    return this.page.workers().length > 0 || this.page.context().serviceWorkers().length > 0;
  }

  /**
   * Only Playwright hears a worker's requests and a new tab's first ones. It then reports every request of the context,
   * which costs time and memory, so it is asked only while there is such a sender.
   */
  readonly #listenElsewhere = (): void => {
    if (this.#bystanders) return;
    const context = this.page.context();
    this.#bystanders = new Set(context.pages().filter((page) => page !== this.page));
    context.on('request', this.#onRequest).on('response', this.#onResponse).on('requestfailed', this.#onFailure);
  };

  #stopListeningElsewhere(): void {
    if (!this.#bystanders) return;
    this.#bystanders = undefined;
    const context = this.page.context();
    context.off('request', this.#onRequest).off('response', this.#onResponse).off('requestfailed', this.#onFailure);
  }

  readonly #onRequest = (request: Request): void => {
    const [method, url, page] = [request.method(), request.url(), pageOf(request)];
    if (request.redirectedFrom() || (page && this.#bystanders?.has(page))) return;
    const isOwn = page === this.page;
    const loads = request.isNavigationRequest() && !isOwn ? 'tab' : undefined;
    if (!isWrite(method, request.postData())) {
      if (loads) for (const activity of this.activities) noteOpening(activity, request);
      return;
    }
    const habit = `worker ${url.split('?')[0]}`;
    if (!loads && this.habits.has(habit)) return;
    if (!this.activities.size && !this.expectsLateSend) this.habits.learn(habit);
    this.#noteLate(url);
    for (const activity of this.activities) {
      const isLoading = !loads && (activity.navigated || (page !== undefined && !isOwn));
      const send: Send = { kind: isLoading ? 'background' : 'write', method, url, loads };
      activity.otherWrite(request, send, loads ? 0 : WRITE_PATIENCE_MS);
    }
  };

  readonly #onResponse = (response: Response): void => {
    let first = response.request();
    for (let earlier = first.redirectedFrom(); earlier; earlier = first.redirectedFrom()) first = earlier;
    this.#answered(first, response.status());
    this.#onFailure(first);
  };

  readonly #onFailure = (request: Request): void => {
    for (const activity of this.activities) activity.finish(`request ${request.method()} ${request.url()}`);
  };
}

/** Nothing says why a new tab is opened, so its address is compared with the form's. */
function noteOpening(activity: PendingActivity, request: Request): void {
  const url = request.url();
  const { getAction, fields = [] } = activity.form ?? {};
  const pathOf = (address: string): string => address.replace(/[?#].*/s, '');
  const isForm = getAction !== undefined && pathOf(url).endsWith(pathOf(getAction));
  const values = fields.map(([, value]) => value);
  if (isForm || valuesInUrl(url, values).length)
    activity.noteSend(request, { kind: isForm ? 'form' : 'query', method: 'GET', url, loads: 'tab' });
}

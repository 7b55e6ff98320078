import type { CDPSession } from 'playwright-core';
import { PendingActivity } from './pending-activity.ts';

/** How long each kind of work is waited for. A long poll looks like any other read, so reads get the least. */
const PATIENCE_MS = {
  intent: 300,
  read: 5_000,
  readOnLoad: 3_000,
  write: 15_000,
  parse: 5_000,
  unreadBody: 250,
  popup: 5_000,
  download: 1_000,
};
const AWAITED_TYPES = new Set(['XHR', 'Fetch', 'Script', 'Stylesheet']);
const READS = new Set(['GET', 'HEAD', 'OPTIONS']);
const MOST_HABITS = 500;
/** A request that has been seen this often with no action to explain it is the page's own habit. */
const HABITUAL = 2;

interface SentRequest {
  requestId: string;
  loaderId: string;
  frameId?: string;
  type?: string;
  request: { url: string; method: string };
  initiator: { stack?: { callFrames: Array<{ lineNumber: number; columnNumber: number }> } };
}

/** Tells the requests and navigations that an action caused from those that the page makes anyway. */
export class Traffic {
  mainFrameId = '';
  readonly #wakes = new Set<PendingActivity>();
  readonly #habits = new Map<string, number>();
  /** The frame that each document request is for. */
  readonly #documents = new Map<string, string>();

  begin(): PendingActivity {
    const wake = new PendingActivity();
    this.#wakes.add(wake);
    return wake;
  }

  end(wake: PendingActivity): void {
    this.#wakes.delete(wake);
  }

  /** A new tab or a download has arrived. */
  arrived(what: 'popup' | 'download'): void {
    this.#each((wake) => {
      wake.finish('popup');
      wake.finish(what);
    });
  }

  listen(cdp: CDPSession): void {
    const loaded = ({ frameId }: { frameId: string }): void => this.#each((wake) => wake.finish(`frame ${frameId}`));
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      const id = `frame ${frameId}`;
      this.#each((wake) => disposition === 'currentTab' && !wake.has(id) && wake.expect(id, PATIENCE_MS.intent));
    });
    cdp.on('Page.frameNavigated', ({ frame }) => this.#committed(frame.id));
    cdp.on('Page.navigatedWithinDocument', (event) => loaded(event));
    cdp.on('Page.lifecycleEvent', (event) => event.name === 'DOMContentLoaded' && loaded(event));
    cdp.on('Page.frameDetached', loaded);
    cdp.on('Page.windowOpen', () => this.#each((wake) => wake.expect('popup', PATIENCE_MS.popup)));
    cdp.on('Page.fileChooserOpened', () => this.#each((wake) => Object.assign(wake, { openedFileChooser: true })));

    cdp.on('Network.requestWillBeSent', (event) => this.#sent(event));
    cdp.on('Network.responseReceived', ({ requestId, response }) => {
      const unread = Object.entries(response.headers).some(
        ([name, value]) => /^cache-control$/i.test(name) && value.includes('no-store'),
      );
      this.#each((wake) => {
        const id = `request ${requestId}`;
        if (this.#documents.get(requestId) === this.mainFrameId) wake.status = response.status;
        if (response.mimeType === 'text/event-stream') wake.finish(id);
        // Such a response only finishes if the page reads it.
        else if (unread && wake.has(id)) wake.expect(id, PATIENCE_MS.unreadBody);
      });
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => this.#ended(requestId));
    cdp.on('Network.loadingFailed', ({ requestId, errorText }) => this.#ended(requestId, errorText));
  }

  #sent({ requestId, loaderId, frameId = '', type = '', request, initiator }: SentRequest): void {
    const writes = !READS.has(request.method);
    if (type === 'Document') {
      this.#documents.set(requestId, frameId);
      this.#each((wake) => {
        wake.expect(`frame ${frameId}`, frameId === this.mainFrameId ? Number.POSITIVE_INFINITY : PATIENCE_MS.read);
        wake.submitted ||= writes;
      });
      return;
    }
    // A worker's script has no loader, and its end is reported to the worker alone.
    if (!AWAITED_TYPES.has(type) || !loaderId) return;
    // The same address from the same place in the code is the same habit, whatever its query says.
    const callers = initiator.stack?.callFrames.map((frame) => `${frame.lineNumber}:${frame.columnNumber}`);
    const habit = `${request.url.split('?')[0]} ${callers}`;
    if (!this.#wakes.size) this.#learn(habit, callers && (type === 'XHR' || type === 'Fetch') ? 1 : 0);
    const habitual = (this.#habits.get(habit) ?? 0) >= HABITUAL;
    const address = `${habit} ${request.url.replace(/[\d.]{9,}/g, '')}`;
    this.#each((wake) => {
      const repeats = (wake.repeats.get(address) ?? 0) + 1;
      wake.repeats.set(address, repeats);
      if (habitual || repeats > HABITUAL) return;
      wake.submitted ||= writes && !wake.navigated;
      const patience = wake.navigated ? PATIENCE_MS.readOnLoad : writes ? PATIENCE_MS.write : PATIENCE_MS.read;
      wake.expect(`request ${requestId}`, patience, () => {
        wake.overdue = true;
        if (!writes) this.#learn(habit, HABITUAL);
      });
    });
  }

  #committed(frameId: string): void {
    this.#each((wake) => {
      wake.navigated = true;
      if (frameId === this.mainFrameId) wake.finishAll('request ');
      wake.expect(`frame ${frameId}`, PATIENCE_MS.parse);
    });
  }

  #ended(requestId: string, error?: string): void {
    const frameId = this.#documents.get(requestId);
    this.#documents.delete(requestId);
    this.#each((wake) => {
      wake.finish(`request ${requestId}`);
      if (!frameId || !error) return;
      if (error !== 'net::ERR_ABORTED') {
        if (frameId === this.mainFrameId) wake.loadError = error;
      } else if (![...this.#documents.values()].includes(frameId)) {
        // A document that is given up after a good response has usually become a download.
        if (wake.status === 200) wake.expect('download', PATIENCE_MS.download);
        wake.finish(`frame ${frameId}`);
      }
    });
  }

  #learn(habit: string, weight: number): void {
    if (!weight) return;
    this.#habits.set(habit, (this.#habits.get(habit) ?? 0) + weight);
    if (this.#habits.size > MOST_HABITS) this.#habits.delete(this.#habits.keys().next().value ?? '');
  }

  #each(update: (wake: PendingActivity) => unknown): void {
    for (const wake of this.#wakes) update(wake);
  }
}

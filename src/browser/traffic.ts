import type { CDPSession, Page } from 'playwright-core';
import { pause } from '../core/deadline.ts';
import { HABITUAL, Habits } from './habits.ts';
import { PendingActivity } from './pending-activity.ts';
import { type PageRequest, SendWatcher } from './send-watcher.ts';
import { isSameSite, isWrite } from './sends.ts';

/** How long each kind of work is waited for. A long poll looks like any other read, so reads get the least. */
const PATIENCE_MS = {
  intent: 300,
  read: 5_000,
  readOnLoad: 3_000,
  write: 15_000,
  /** A script that is in the markup, though the page may do without it. */
  listedScript: 10_000,
  /** The most for a script that the page needs, which otherwise gets the action's time. */
  neededScript: 120_000,
  scriptBetweenActions: 15_000,
  parse: 5_000,
  unreadBody: 250,
  popup: 5_000,
  download: 1_000,
};
/** What is left of an action's time when a script is given up, for the page to settle in. */
const SETTLING_MS = 4_000;
const POLL_MS = 25;
const AWAITED_TYPES = new Set(['XHR', 'Fetch', 'Script', 'Stylesheet']);
const REPEATED_TYPES = new Set(['XHR', 'Fetch', 'Ping']);

interface TracedRequest extends PageRequest {
  loaderId: string;
  documentURL: string;
  request: PageRequest['request'] & { initialPriority: string };
  initiator: { type: string; stack?: { callFrames: Array<{ lineNumber: number; columnNumber: number }> } };
}

/** Tells the requests and navigations that an action caused from those that the page makes anyway. */
export class Traffic {
  mainFrameId = '';
  /** Whether the tab's document is the answer to a POST. Unknown for one that was loaded before it was ours. */
  wasPosted: boolean | undefined;
  readonly sends: SendWatcher;
  #isPosting = false;
  /** Needed scripts that were asked for between actions. */
  readonly #scripts = new PendingActivity();
  readonly #activities = new Set<PendingActivity>();
  readonly #habits = new Habits();
  /** The frame that each document request is for. */
  readonly #documents = new Map<string, string>();
  /** Each frame's latest document request. An earlier one may never be reported to end. */
  readonly #latestDocuments = new Map<string, string>();

  constructor(page: Page) {
    this.sends = new SendWatcher(page, this.#activities, this.#habits);
  }

  /** `ms` is how long the action may last. */
  begin(ms = 0): PendingActivity {
    this.sends.begin();
    const activity = new PendingActivity(performance.now() + ms);
    this.#activities.add(activity);
    return activity;
  }

  /** What the action set off may send something for `laterMs` more. */
  end(activity: PendingActivity, laterMs: number): void {
    this.#activities.delete(activity);
    this.sends.end(laterMs);
  }

  /** Resolves when no script that the page needs is known to be on its way. */
  async scriptsArrived(signal: AbortSignal): Promise<void> {
    while (!this.#scripts.idle) await pause(POLL_MS, signal);
  }

  /** A new tab or a download has arrived. */
  arrived(what: 'popup' | 'download'): void {
    this.#each((activity) => {
      activity.finish('popup');
      activity.finish(what);
      activity.missed = undefined;
    });
  }

  listen(cdp: CDPSession): void {
    this.sends.listen(cdp);
    const loaded = ({ frameId }: { frameId: string }): void =>
      this.#each((activity) => activity.finish(`frame ${frameId}`));
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      const id = `frame ${frameId}`;
      this.#each(
        (activity) => disposition === 'currentTab' && !activity.has(id) && activity.expect(id, PATIENCE_MS.intent),
      );
    });
    cdp.on('Page.frameNavigated', ({ frame }) => this.#committed(frame.id));
    cdp.on('Page.navigatedWithinDocument', (event) => loaded(event));
    cdp.on('Page.lifecycleEvent', (event) => event.name === 'DOMContentLoaded' && loaded(event));
    cdp.on('Page.frameDetached', loaded);
    cdp.on('Page.windowOpen', () => this.#each((activity) => activity.expectArrival('popup', PATIENCE_MS.popup)));
    cdp.on('Page.fileChooserOpened', () =>
      this.#each((activity) => Object.assign(activity, { openedFileChooser: true })),
    );

    cdp.on('Network.requestWillBeSent', (event) => this.#sent(event));
    cdp.on('Network.responseReceived', ({ requestId, response }) => {
      const unread = Object.entries(response.headers).some(
        ([name, value]) => /^cache-control$/i.test(name) && value.includes('no-store'),
      );
      this.#each((activity) => {
        const id = `request ${requestId}`;
        if (this.#documents.get(requestId) === this.mainFrameId) activity.status = response.status;
        if (response.mimeType === 'text/event-stream') activity.finish(id);
        // Such a response only finishes if the page reads it.
        else if (unread && activity.has(id)) activity.expect(id, PATIENCE_MS.unreadBody);
      });
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => this.#ended(requestId));
    cdp.on('Network.loadingFailed', ({ requestId, errorText }) => this.#ended(requestId, errorText));
  }

  #sent(event: TracedRequest): void {
    const { requestId, loaderId, frameId = '', type = '', request, initiator } = event;
    // The same address from the same place in the code is the same habit, whatever its query says.
    const callers = initiator.stack?.callFrames.map((frame) => `${frame.lineNumber}:${frame.columnNumber}`);
    const habit = `${request.url.split('?')[0]} ${callers}`;
    const writes = isWrite(request.method, request.postData);
    const isUnexplained = !this.#activities.size && !(writes && this.sends.expectsLateSend);
    if (isUnexplained && callers && REPEATED_TYPES.has(type)) this.#habits.learn(habit);
    const habitual = this.#habits.has(habit);
    this.sends.requested(event, frameId === this.mainFrameId, habitual);

    if (type === 'Document') {
      this.#documents.set(requestId, frameId);
      this.#latestDocuments.set(frameId, requestId);
      if (frameId === this.mainFrameId) this.#isPosting = request.method !== 'GET';
      const patience = frameId === this.mainFrameId ? Number.POSITIVE_INFINITY : PATIENCE_MS.read;
      this.#each((activity) => activity.expect(`frame ${frameId}`, patience));
      return;
    }
    // A worker's script has no loader, and its end is reported to the worker alone.
    if (!AWAITED_TYPES.has(type) || !loaderId) return;
    const isListed = type === 'Script' && initiator.type === 'parser';
    // Another site's script is needed only if it holds up the parser, which is when the browser hurries it.
    const isNeeded =
      type === 'Script' &&
      (isSameSite(request.url, event.documentURL) || (isListed && !request.initialPriority.endsWith('Low')));
    if (isNeeded && !habitual && !this.#activities.size && frameId === this.mainFrameId)
      this.#scripts.expect(requestId, PATIENCE_MS.scriptBetweenActions, () => this.#habits.learn(habit, HABITUAL));
    const address = `${habit} ${request.url.replace(/[\d.]{9,}/g, '')}`;
    this.#each((activity) => {
      const repeats = (activity.repeats.get(address) ?? 0) + 1;
      activity.repeats.set(address, repeats);
      if (habitual || repeats > HABITUAL) return;
      const usual = activity.navigated ? PATIENCE_MS.readOnLoad : writes ? PATIENCE_MS.write : PATIENCE_MS.read;
      const wanted = isNeeded ? PATIENCE_MS.neededScript : isListed ? PATIENCE_MS.listedScript : 0;
      const patience = Math.max(usual, Math.min(wanted, activity.endsAt - performance.now() - SETTLING_MS));
      activity.expect(`request ${requestId}`, patience, () => {
        activity.overdue = true;
        if (!writes) this.#habits.learn(habit, HABITUAL);
      });
    });
  }

  #committed(frameId: string): void {
    if (frameId === this.mainFrameId) {
      this.wasPosted = this.#isPosting;
      this.#scripts.finishAll('');
    }
    if (frameId === this.mainFrameId && this.#activities.size) this.sends.dropLateSends();
    this.#each((activity) => {
      activity.navigated = true;
      if (frameId === this.mainFrameId) activity.finishAll('request ');
      activity.expect(`frame ${frameId}`, PATIENCE_MS.parse);
    });
  }

  #ended(requestId: string, error?: string): void {
    const frameId = this.#documents.get(requestId);
    this.#documents.delete(requestId);
    this.#scripts.finish(requestId);
    if (frameId && this.#latestDocuments.get(frameId) === requestId) this.#latestDocuments.delete(frameId);
    this.#each((activity) => {
      activity.finish(`request ${requestId}`);
      if (!frameId || !error) return;
      if (error !== 'net::ERR_ABORTED') {
        if (frameId === this.mainFrameId) activity.loadError = error;
      } else if (!this.#latestDocuments.has(frameId)) {
        // A document that is given up after a good response has usually become a download.
        if (activity.status === 200) activity.expectArrival('download', PATIENCE_MS.download);
        activity.finish(`frame ${frameId}`);
      }
    });
  }

  #each(update: (activity: PendingActivity) => unknown): void {
    for (const activity of this.#activities) update(activity);
  }
}

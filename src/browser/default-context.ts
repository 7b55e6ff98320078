// The default context of a browser that was attached to. It may be a person's, so Playwright is told to leave its
// settings alone, and what Playwright would have arranged for all of its tabs is arranged here for ours only.
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Browser, CDPSession } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import type { IncomingDownload } from './downloads.ts';
import { unreportedSession } from './unreported.ts';

export class DefaultContext {
  /** Hears of each download that one of our tabs starts. The browser saves it wherever it saves any other. */
  onDownload: (download: IncomingDownload) => void = ignore;
  readonly #browser: CDPSession;
  /** The frames of our tabs, and of the tabs that those have opened. */
  readonly #ours = new Set<string>();
  /** How to end each download in progress: with its path on the browser's disk, or with what went wrong. */
  readonly #arriving = new Map<string, (outcome: string | TabwrightError) => void>();
  #shellFolder: string | undefined;

  private constructor(browser: Browser, cdp: CDPSession) {
    this.#browser = cdp;
    cdp.on('Target.targetCreated', ({ targetInfo: { targetId, openerId = '' } }) => {
      if (this.#ours.has(openerId)) this.#ours.add(targetId);
    });
    cdp.on('Browser.downloadWillBegin', ({ frameId, guid, url, suggestedFilename }) => {
      if (!this.#ours.has(frameId)) return;
      this.#begin(guid, url, suggestedFilename);
      this.#closeIfSpent(frameId).catch(ignore);
    });
    cdp.on('Browser.downloadProgress', ({ guid, state, filePath }) => {
      if (state === 'inProgress') return;
      const problem = state === 'canceled' ? 'canceled' : !filePath && 'this browser does not say where it saved it';
      this.#arriving.get(guid)?.(problem ? new TabwrightError('browser', problem) : (filePath ?? ''));
    });
    browser.once('disconnected', () => {
      for (const end of this.#arriving.values()) end(new TabwrightError('browser', 'the browser was disconnected'));
    });
  }

  static async of(browser: Browser): Promise<DefaultContext> {
    const context = new DefaultContext(browser, unreportedSession(await browser.newBrowserCDPSession()));
    await context.#listen();
    return context;
  }

  /** Is given the protocol session of each of our tabs, and of each of their frames that has its own. */
  async follow(cdp: CDPSession): Promise<void> {
    cdp.on('Page.frameAttached', ({ frameId }) => this.#ours.add(frameId));
    const frames = [(await cdp.send('Page.getFrameTree')).frameTree];
    for (const { frame, childFrames = [] } of frames) {
      this.#ours.add(frame.id);
      frames.push(...childFrames);
    }
    // A tab would otherwise stop drawing when its owner looks at another.
    await cdp.send('Emulation.setFocusEmulationEnabled', { enabled: true });
  }

  async close(): Promise<void> {
    await this.#browser.detach().catch(ignore);
    if (this.#shellFolder) await rm(this.#shellFolder, { recursive: true, force: true });
  }

  async #listen(): Promise<void> {
    const cdp = this.#browser;
    await cdp.send('Target.setDiscoverTargets', { discover: true });
    // A headless shell has no setting to keep: it drops every download until it is given a folder.
    if ((await cdp.send('Browser.getVersion')).product.startsWith('HeadlessChrome/')) {
      const downloadPath = path.join(tmpdir(), `tabwright-browser-${crypto.randomUUID()}`);
      this.#shellFolder = downloadPath;
      await cdp.send('Browser.setDownloadBehavior', { behavior: 'allowAndName', downloadPath, eventsEnabled: true });
      return;
    }
    // Events come only with a behaviour for some context, but then for all of them, so a spare one takes it.
    const spare = await cdp.send('Target.createBrowserContext').catch(ignore);
    await cdp.send('Browser.setDownloadBehavior', { ...spare, behavior: 'default', eventsEnabled: true });
    if (spare) await cdp.send('Target.disposeBrowserContext', spare);
  }

  /** A headless shell keeps a tab that was opened only for a download, and every later connection would wait for its page. */
  async #closeIfSpent(targetId: string): Promise<void> {
    const { type, url, openerId } = (await this.#browser.send('Target.getTargetInfo', { targetId })).targetInfo;
    if (type === 'page' && openerId && !url) await this.#browser.send('Target.closeTarget', { targetId });
  }

  #begin(guid: string, url: string, filename: string): void {
    const saved = new Promise<string>((resolve, reject) =>
      this.#arriving.set(guid, (outcome) => {
        this.#arriving.delete(guid);
        if (typeof outcome === 'string') resolve(outcome);
        else reject(outcome);
      }),
    );
    saved.catch(ignore);
    this.onDownload({
      url: () => url,
      suggestedFilename: () => filename,
      path: () => saved,
      cancel: () => this.#browser.send('Browser.cancelDownload', { guid }).then(ignore),
    });
  }
}

import type { CDPSession, Dialog, Page } from 'playwright-core';
import { ignore, timeLeft, within } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import type { FrameContext } from './frame-context.ts';
import { Frames } from './frames.ts';
import type { PageLog } from './page-log.ts';
import { PageTools } from './page-tools.ts';
import { divertPdfs } from './pdf.ts';
import { Traffic } from './traffic.ts';

/** For a call that is no part of an action. */
const PATIENCE_MS = 10_000;
/** The page is found to be silent just before its action is found to be late, which says less. */
const MARGIN_MS = 100;

/** One page: its documents, its traffic and its dialog. Nothing that is awaited through `guard` can hang. */
export class Tab {
  readonly traffic: Traffic;
  readonly frames: Frames;
  readonly tools = new PageTools();
  dialog: Dialog | undefined;
  /** Documents whose timers are still wrapped, because a dialog stopped the action that wrapped them. */
  readonly armed = new Set<FrameContext>();
  readonly #root: Promise<{ cdp: CDPSession; frameId: string }>;
  readonly #isDriven: () => boolean;
  readonly #waiting = new Set<(error: TabwrightError) => void>();
  #gone: TabwrightError | undefined;
  #attending: Array<{ signal: AbortSignal; frame?: () => FrameContext | undefined }> = [];
  #disarming: Promise<void> = Promise.resolve();

  /** `isDriven` says whether what the page does now is the agent's doing rather than the caller's. */
  constructor(
    readonly id: string,
    readonly page: Page,
    private readonly log: PageLog,
    isDriven: () => boolean,
  ) {
    this.#isDriven = isDriven;
    this.traffic = new Traffic(page);
    this.frames = new Frames(page, this, (cdp) => this.#prepare(cdp));
    this.#root = this.frames.open().then((root) => {
      this.traffic.mainFrameId = root.frameId;
      this.tools.listen(root.cdp, root.frameId);
      return root;
    });
    this.#root.catch(ignore);
    log.follow(page);
    page.on('dialog', this.#onDialog).on('close', this.#onClose).on('crash', this.#onCrash);
  }

  /** The main frame's document. */
  async mainFrame(): Promise<FrameContext> {
    const { cdp, frameId } = await this.guard(this.#root);
    return this.frames.contextOf(cdp, frameId);
  }

  async cdp(): Promise<CDPSession> {
    return (await this.#root).cdp;
  }

  /** The browser answers this itself, so a busy page or an open dialog does not hold it up. */
  async title(): Promise<string> {
    const info = await this.cdp()
      .then((cdp) => cdp.send('Target.getTargetInfo'))
      .catch(ignore);
    return info?.targetInfo.title ?? '';
  }

  get closed(): boolean {
    return this.page.isClosed();
  }

  /**
   * Until the returned function is called, a busy page is waited for as long as the signal's deadline allows. So is
   * the `frame` that is being worked in, but no other.
   */
  attend(signal: AbortSignal, frame?: () => FrameContext | undefined): () => void {
    const entry = { signal, frame };
    this.#attending.push(entry);
    return () => {
      this.#attending = this.#attending.filter((each) => each !== entry);
    };
  }

  /** How long the action in progress can wait for a document, by default the main one, if it waits for that at all. */
  patienceFor(frame?: FrameContext): number | undefined {
    const action = this.#attending.at(-1);
    let worked = action?.frame?.();
    while (worked && worked !== frame) worked = worked.owner?.frame;
    const left = timeLeft(action?.signal) - MARGIN_MS;
    return action && (!frame?.owner || worked) ? Math.max(left, MARGIN_MS) : undefined;
  }

  /** Stops waiting for `work` when a dialog opens, the tab goes or `ms` pass. */
  guard<T>(work: Promise<T>, ms = this.patienceFor() ?? PATIENCE_MS): Promise<T> {
    return new Promise((resolve, reject) => {
      const silent = (): void =>
        stop(
          new TabwrightError(
            'timeout',
            `The page did not respond within ${Math.round(ms / 100) / 10} s; it may be frozen.`,
          ),
        );
      const timer = Number.isFinite(ms) ? setTimeout(silent, ms) : undefined;
      const done = (): void => {
        clearTimeout(timer);
        this.#waiting.delete(stop);
      };
      const stop = (error: unknown): void => {
        done();
        reject(this.#gone ?? error);
      };
      this.#waiting.add(stop);
      work.then((value) => {
        done();
        resolve(value);
      }, stop);
      if (this.#gone || this.dialog) stop(blocked());
    });
  }

  async answerDialog(accept: boolean, text?: string): Promise<void> {
    const { dialog } = this;
    this.dialog = undefined;
    await (accept ? dialog?.accept(text ?? dialog.defaultValue()) : dialog?.dismiss());
  }

  disarm(): void {
    for (const frame of this.armed)
      this.#disarming = Promise.all([this.#disarming, frame.timers('disarm').catch(ignore)]).then(ignore);
    this.armed.clear();
  }

  /** Leaves the page as it was found. */
  async release(): Promise<void> {
    this.page.off('dialog', this.#onDialog).off('close', this.#onClose).off('crash', this.#onCrash);
    this.traffic.sends.release();
    this.log.release(this.page);
    await this.answerDialog(false).catch(ignore);
    this.disarm();
    await within(1_000, this.#disarming);
    await this.frames.close();
  }

  #prepare(cdp: CDPSession): Promise<unknown> {
    this.traffic.listen(cdp);
    this.log.listen(cdp);
    cdp.on('Page.javascriptDialogClosed', () => {
      this.dialog = undefined;
    });
    return Promise.all([
      cdp.send('Page.enable', { enableFileChooserOpenedEvent: true }),
      cdp.send('Page.setLifecycleEventsEnabled', { enabled: true }),
      cdp.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 0 }),
      divertPdfs(cdp, this.#isDriven),
    ]);
  }

  readonly #onDialog = (dialog: Dialog): void => {
    const count = (emitter: object): number => (emitter as NodeJS.EventEmitter).listenerCount('dialog');
    const callerListens = count(this.page) > 1 || count(this.page.context()) > 0;
    if (this.#isDriven() || callerListens) {
      this.dialog = dialog;
      this.#interrupt(blocked());
    } else {
      // Our listener has switched off Playwright's own answer, so it is given here.
      (dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss()).catch(ignore);
    }
  };

  readonly #onClose = (): void => this.#end('The tab or its browser was closed.');
  readonly #onCrash = (): void => this.#end('The tab crashed.');

  #end(message: string): void {
    this.dialog = undefined;
    this.#gone ??= new TabwrightError('browser', message);
    this.#interrupt(this.#gone);
  }

  #interrupt(error: TabwrightError): void {
    for (const stop of [...this.#waiting]) stop(error);
  }
}

function blocked(): TabwrightError {
  return new TabwrightError('dialog', 'A dialog is open; answer it with the dialog command first.');
}

import { unescape as unescapeUrl } from 'node:querystring';
import type { CommandTraits } from '../actions/commands.ts';
import type { Transfer } from '../browser/downloads.ts';
import type { FrameContext } from '../browser/frame-context.ts';
import { fingerprintOf } from '../browser/kept-walk.ts';
import { saveShownPdf } from '../browser/pdf.ts';
import { withoutFragment } from '../browser/sends.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { ActionDetails, ActionFacts, ActionResult, AnyAction, Target, Variables } from '../core/action.ts';
import { abortable, checkSignal, ignore, within } from '../core/deadline.ts';
import { isKind, TabwrightError } from '../core/errors.ts';
import { nameElement, signatureOf } from '../perception/element-identity.ts';
import { ElementIds } from '../perception/element-ids.ts';
import { capturePixels } from '../perception/screenshot.ts';
import type { Vault } from '../safety/secrets.ts';
import { BatchTiming } from './batch-timing.ts';
import { createInput } from './human-input.ts';
import type { Input } from './input.ts';
import { type Located, type Suits, TargetResolver } from './locate.ts';
import type { ExecutorOptions } from './options.ts';
import { Settler } from './settler.ts';
import { Witness } from './witness.ts';

/** What a command reports. The executor adds what else happened meanwhile. */
export type CommandOutcome = Pick<ActionFacts, 'message' | 'data' | 'to' | 'pending' | 'image' | 'files'> & {
  /** Given by a command that knows; otherwise the page is compared with how it was. */
  changed?: boolean;
};

/** How one built-in command is carried out. */
export interface Handler<Args> {
  /** Picks out the controls that it can operate. */
  suits?: Suits;
  run(args: Args, operation: Operation): Promise<CommandOutcome>;
}

/** What the executor lends to one action. */
export interface OperationContext {
  /** The action as it was written, with its placeholders. */
  written: AnyAction;
  traits: CommandTraits;
  variables: Variables | undefined;
  vault: Vault;
  signal: AbortSignal;
  options: ExecutorOptions;
  /** This action, as it stands in its batch, and those that follow it there. */
  rest?: AnyAction[];
  /** Performs another action on the same path. */
  execute(action: AnyAction): Promise<ActionResult>;
  /** Stops every clock while a person is waited for. */
  offTheClock<T>(waiting: Promise<T>): Promise<T>;
  /** What its targets were when it was judged. It may not go on if they are something else now. */
  cleared?: Map<string, Located>;
}

/** A larger download goes on in the background. */
const DOWNLOAD_PATIENCE_MS = 5_000;
const FRAME_PATIENCE_MS = 500;

/** Equal for equal targets, whatever the order of their fields. */
export function targetKey(target: Target): string {
  return JSON.stringify(target, Object.keys(target).sort());
}

/** One action in progress: the means to act, and a record of what the page was like before. */
export class Operation {
  readonly signal: AbortSignal;
  /** What the command has to add to its result, whether it then succeeds or fails. */
  readonly details: ActionDetails = {};
  readonly input: Input;
  readonly locator: TargetResolver;
  readonly witness: Witness;
  readonly batch: BatchTiming;
  /** What the action's `target` resolved to. */
  located: Located | undefined;
  settler: Settler | undefined;
  /** Awaited before each key or piece of text is sent to a field; it throws to stop the typing. */
  beforeText: (() => Promise<void>) | undefined;
  readonly #tabsBefore: Tab[];
  readonly urlBefore: string;
  readonly #transfersBefore: number;
  #fingerprintBefore: string | undefined;
  #pixels = false;
  readonly #leaveTab: () => void;
  #formsWatched: FrameContext | undefined;
  #defaultButton: string | undefined;

  constructor(
    readonly session: Session,
    readonly tab: Tab,
    readonly context: OperationContext,
  ) {
    this.signal = context.signal;
    this.input = createInput(tab, context.signal, context.options.input);
    this.locator = new TargetResolver(session, tab);
    this.witness = new Witness(session.redactor);
    this.batch = new BatchTiming(tab, context.rest);
    this.settler = this.batch.inherited;
    this.input.notBefore = this.batch.notBefore;
    const { target } = context.written;
    const shownIn = typeof target === 'string' ? ElementIds.of(session).get(target)?.frame : undefined;
    this.#leaveTab = tab.attend(this.signal, () => this.located?.frame ?? shownIn);
    this.#tabsBefore = session.tabs;
    this.urlBefore = tab.page.url();
    this.#transfersBefore = session.downloads.transfers.length;
  }

  /** The located target of a command that must have one. */
  get target(): Located {
    return this.located as Located;
  }

  async locate(target: Target, suits?: Suits): Promise<Located> {
    const located = await this.locator.locate(target, suits);
    const { frame, element } = this.context.cleared?.get(targetKey(target)) ?? located;
    if (frame === located.frame && signatureOf(element) === signatureOf(located.element)) return located;
    throw new TabwrightError('stale', `${nameElement(element)} changed before it was reached; nothing was done.`);
  }

  /** Call before causing anything. With `compare`, the page is remembered so that a change can be told. */
  async begin({
    compare = false,
    frame = this.located?.frame,
  }: {
    compare?: boolean;
    frame?: FrameContext | null;
  } = {}): Promise<Settler> {
    checkSignal(this.signal);
    this.settler ??= new Settler(this.tab, () => this.transfers.length);
    if (frame === null) return this.settler;
    // Text says nothing of what happens on a canvas.
    this.#pixels = this.located?.point !== undefined || this.located?.element.role === 'canvas';
    const receiver = frame ?? (await this.tab.mainFrame());
    if (compare) this.#formsWatched = receiver;
    const [fingerprint, form] = await Promise.all([
      compare ? this.#fingerprint() : undefined,
      receiver.call('formValues', receiver === this.located?.frame ? this.located.key : undefined),
      compare && receiver.call('watchForms'),
      this.witness.watch(receiver, compare),
      this.settler.arm(receiver),
    ]);
    this.#fingerprintBefore ??= fingerprint;
    this.settler.activity.form = form;
    return this.settler;
  }

  /** Waits for what has been caused so far. */
  async settle(frames = 1): Promise<void> {
    this.witness.goOn();
    await this.settler?.settle(this.signal, frames, { leaves: () => this.batch.isPressedForTime(this) });
  }

  /** Like `settle`, and then reads something. Where the page is still at once, that takes one round trip. */
  async settleAndRead<T>(read: () => Promise<T>): Promise<T> {
    let early: Promise<T> | undefined;
    const wasStill = await this.settler?.settle(this.signal, 0, {
      leaves: (ms) => this.batch.leavesTimer(this, ms),
      alongside: () => {
        early = read();
        this.witness.peek();
      },
    });
    if (wasStill && early) return early;
    this.witness.goOn();
    return read();
  }

  /** Call once, however the action has ended. */
  end(): void {
    this.batch.end(this);
    this.#leaveTab();
    void this.witness.take();
  }

  get transfers(): Transfer[] {
    return this.session.downloads.transfers.slice(this.#transfersBefore);
  }

  get newTabs(): Tab[] {
    return this.session.tabs.filter((tab) => !this.#tabsBefore.includes(tab));
  }

  get navigated(): boolean {
    return this.settler?.activity.navigated === true || this.tab.page.url() !== this.urlBefore;
  }

  /** Whether all that its address says is that the same page was scrolled, as after a link to `#` or to a heading. */
  async onlyJumped(): Promise<boolean> {
    const addresses = [this.urlBefore, this.tab.page.url()];
    if (this.settler?.activity.navigated || new Set(addresses.map(withoutFragment)).size > 1) return false;
    const names = addresses.map((url) => unescapeUrl(url.slice(withoutFragment(url).length + 1))).filter(Boolean);
    const checks = names.map(async (name) => (await this.tab.mainFrame()).call('isAnchor', name));
    return (await within(FRAME_PATIENCE_MS, Promise.all(checks).catch(ignore)))?.every(Boolean) ?? false;
  }

  /** Follows the action into a tab that it opened, and gives its downloads time to finish. */
  async conclude(): Promise<void> {
    if (!this.settler) return;
    const opened = this.newTabs.at(-1);
    if (opened) {
      const settler = new Settler(opened, () => this.transfers.length);
      await settler.settle(this.signal, 1).finally(() => settler.end());
    }
    // A tab whose address turned out to be a download never gets a page. A headless shell leaves it open.
    const isSpent = opened && this.transfers.length > 0 && !opened.page.url();
    if (opened && !opened.closed && !isSpent) await this.session.activate(opened);
    const shown = opened ?? (this.settler.activity.navigated ? this.tab : undefined);
    if (shown && !isSpent)
      await shown
        .mainFrame()
        .then((frame) => saveShownPdf(frame, this.session.downloads))
        .catch(ignore);
    await abortable(
      within(DOWNLOAD_PATIENCE_MS, Promise.all(this.transfers.map((transfer) => transfer.done))),
      this.signal,
    );
    if (isSpent && this.transfers.every(({ saved, problem }) => saved ?? problem)) await opened.page.close();
  }

  /** Whether the page differs from when `begin` remembered it. */
  async differs(): Promise<boolean> {
    if (this.#fingerprintBefore === undefined) return false;
    try {
      return (await this.#fingerprint()) !== this.#fingerprintBefore;
    } catch (error) {
      if (isKind(error, 'stale', 'dialog')) return true;
      throw error;
    }
  }

  /** Presses a key. For Enter, it first notes the button that this may stand for. */
  async pressKey(chord: string): Promise<void> {
    if (chord === 'Enter') this.#defaultButton ??= await this.#formsWatched?.call('defaultButton').catch(ignore);
    await this.input.press(chord);
  }

  /** The name of the button whose form Enter submitted, if that is what happened. */
  async submitter(): Promise<string | undefined> {
    const button = this.#defaultButton;
    if (!button) return undefined;
    const hasGone = (error: unknown): boolean => isKind(error, 'stale');
    const isSubmitted = this.navigated || (await this.#formsWatched?.call('wasFormSubmitted').catch(hasGone));
    return isSubmitted ? this.session.redactor.clean(button) : undefined;
  }

  /** The field for whose sake the browser would not send a form, if that is what happened. */
  async invalidField(): Promise<ActionDetails['invalidField']> {
    const field = await this.#formsWatched?.call('takeRejection').catch(ignore);
    if (!field || this.settler?.activity.submitted) return undefined;
    const { clean } = this.session.redactor;
    return { name: clean(field.name), ...(field.problem && { problem: clean(field.problem) }) };
  }

  async #fingerprint(): Promise<string> {
    const main = await this.tab.mainFrame();
    const frames = this.tab.frames.live.filter((frame) => frame !== main);
    const parts = await Promise.all([
      fingerprintOf(main),
      ...frames.map((frame) => within(FRAME_PATIENCE_MS, fingerprintOf(frame).catch(ignore))),
      this.#pixels && capturePixels(this.tab).then(({ digest }) => digest),
    ]);
    return parts.join();
  }
}

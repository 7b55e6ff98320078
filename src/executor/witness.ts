// Watches an action for what a person would have seen happen, and the page afterwards does not show.
import type { FrameContext } from '../browser/frame-context.ts';
import type { Redactor } from '../browser/redactor.ts';
import type { ActionDetails } from '../core/action.ts';
import { ignore, within } from '../core/deadline.ts';
import { clip, quote } from '../core/text.ts';
import { printable } from '../perception/snapshot.ts';

const LONGEST_COPY = 2_000;
/** The browser may hold a write to the clipboard back while it asks for permission. */
const CLIPBOARD_PATIENCE_MS = 500;
const HIDDEN = '(hidden text)';

export interface Witnessed extends Pick<ActionDetails, 'messages' | 'copied'> {
  /** The input itself made something scroll. */
  scrolled: boolean;
}

export class Witness {
  /** Each watched document, with whether its text was remembered first. */
  readonly #frames = new Map<FrameContext, boolean>();
  /** What a document showed before it was replaced. */
  readonly #parting = new Map<FrameContext, string[]>();

  constructor(private readonly redactor: Redactor) {}

  /** Starts on a document that is about to get input, and on those around it. */
  async watch(frame: FrameContext, fingerprinted: boolean): Promise<void> {
    const calls = [];
    for (let at: FrameContext | undefined = frame; at; at = at.owner?.frame) {
      if (this.#frames.get(at) || this.#frames.get(at) === fingerprinted) continue;
      this.#frames.set(at, fingerprinted);
      calls.push(this.#start(at, fingerprinted));
    }
    await Promise.all(calls);
  }

  async #start(frame: FrameContext, fingerprinted: boolean): Promise<void> {
    await frame.call('watchPassingChanges', fingerprinted);
    frame.awaited('partingMessages').then((messages) => this.#parting.set(frame, messages), ignore);
  }

  /** Ends the watch. With `discreet`, no text is told. */
  async take({ discreet = false } = {}): Promise<Witnessed> {
    const frames = [...this.#frames];
    this.#frames.clear();
    const told = await Promise.all(
      frames.map(([frame, compared]) => this.#takeFrom(frame, compared).catch(() => this.#leftBy(frame))),
    );
    this.#parting.clear();
    const scrolled = told.some((each) => each.scrolled);
    if (discreet) return { scrolled };
    const messages = told.flatMap((each) => each.messages ?? []);
    const copied = told.find((each) => each.copied)?.copied;
    return {
      scrolled,
      ...(messages.length > 0 && { messages }),
      ...(copied && { copied }),
    };
  }

  #leftBy(frame: FrameContext): Witnessed {
    return { scrolled: false, messages: this.#parting.get(frame)?.map((message) => this.#clean(message)) };
  }

  #clean(text: string): string {
    return this.redactor.clean(JSON.parse(printable(JSON.stringify(text))));
  }

  async #takeFrom(frame: FrameContext, mayCopy: boolean): Promise<Witnessed> {
    const [changes, written] = await Promise.all([
      frame.call('takePassingChanges'),
      mayCopy ? within(CLIPBOARD_PATIENCE_MS, frame.timers('takeWrittenText')) : undefined,
    ]);
    const { messages = [], scrolled = false, copied, copiedFrom = '' } = changes ?? {};
    const clean = (text: string): string => this.#clean(text);
    const text = written || copied;
    if (!text) return { scrolled, messages: messages.map(clean) };
    // A part of something that is hidden would not be known for what it is.
    const isPartOfHidden = copiedFrom.includes(text) && !this.redactor.clean(copiedFrom).includes(clean(text));
    const isHidden = isPartOfHidden || (await frame.call('holdsPassword', text));
    return { scrolled, messages: messages.map(clean), copied: isHidden ? HIDDEN : clip(clean(text), LONGEST_COPY) };
  }
}

export function describeWitnessed({ messages = [], copied }: Witnessed): string[] {
  return [
    ...messages.map((message) => `The page showed ${quote(message, 400)} for a moment.`),
    ...(copied ? [`Copied to the clipboard: ${copied === HIDDEN ? copied : JSON.stringify(copied)}.`] : []),
  ];
}

// Watches an action for what a person would have seen happen, and the page afterwards does not show.
import type { FrameContext } from '../browser/frame-context.ts';
import type { Redactor } from '../browser/redactor.ts';
import type { ActionDetails } from '../core/action.ts';
import { within } from '../core/deadline.ts';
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

type Question = 'peekPassingChanges' | 'takePassingChanges';

/** A question that stays open in a document from one action to the next, until the page sets off for another. */
interface Parting {
  /** What the document showed then. */
  messages?: string[];
}

const partings = new WeakMap<FrameContext, Parting>();

function partingOf(frame: FrameContext): Parting {
  const known = partings.get(frame);
  if (known && !known.messages) return known;
  const parting: Parting = {};
  partings.set(frame, parting);
  frame.awaited('partingMessages').then(
    (messages) => Object.assign(parting, { messages }),
    () => partings.delete(frame),
  );
  return parting;
}

export class Witness {
  /** Each watched document, with whether its text was remembered first. */
  readonly #frames = new Map<FrameContext, boolean>();
  readonly #parting = new Map<FrameContext, Parting>();
  #peeked: Promise<Witnessed[]> | undefined;

  constructor(private readonly redactor: Redactor) {}

  /** Starts on a document that is about to get input, and on those around it. */
  async watch(frame: FrameContext, fingerprinted: boolean): Promise<void> {
    this.goOn();
    const calls = [];
    for (let at: FrameContext | undefined = frame; at; at = at.owner?.frame) {
      if (this.#frames.get(at) || this.#frames.get(at) === fingerprinted) continue;
      this.#frames.set(at, fingerprinted);
      this.#parting.set(at, partingOf(at));
      calls.push(at.call('watchPassingChanges', fingerprinted));
    }
    await Promise.all(calls);
  }

  /** Reads now what `take` is to tell, so that this can share a round trip. `goOn` takes it back. */
  peek(): void {
    this.#peeked = this.#read('peekPassingChanges');
  }

  /** More may yet happen. */
  goOn(): void {
    this.#peeked = undefined;
  }

  /** Ends the watch. With `discreet`, no text is told. */
  async take({ discreet = false } = {}): Promise<Witnessed> {
    if (this.#peeked) for (const frame of this.#frames.keys()) frame.callSoon('takePassingChanges');
    const reading = this.#peeked ?? this.#read('takePassingChanges');
    this.#peeked = undefined;
    this.#frames.clear();
    const told = await reading;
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

  #read(question: Question): Promise<Witnessed[]> {
    return Promise.all(
      [...this.#frames].map(([frame, compared]) =>
        this.#readFrom(frame, question, compared).catch(() => this.#leftBy(frame)),
      ),
    );
  }

  #leftBy(frame: FrameContext): Witnessed {
    return { scrolled: false, messages: this.#parting.get(frame)?.messages?.map((message) => this.#clean(message)) };
  }

  #clean(text: string): string {
    return this.redactor.clean(JSON.parse(printable(JSON.stringify(text))));
  }

  async #readFrom(frame: FrameContext, question: Question, mayCopy: boolean): Promise<Witnessed> {
    const [changes, written] = await Promise.all([
      frame.call(question),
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

// What an action leaves to the next of its batch: a pause to keep exactly, or timers to wait for only once.
import { isCommand } from '../actions/commands.ts';
import type { Field } from '../browser/in-page/fields.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { ActionResult, AnyAction } from '../core/action.ts';
import { ignore, pause } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { isElementId } from '../core/performed.ts';
import { fold, quote } from '../core/text.ts';
import { nameElement } from '../perception/element-identity.ts';
import type { Input } from './input.ts';
import type { Located } from './locate.ts';
import type { ExecutorOptions } from './options.ts';
import { type Settler, SHORT_TIMER_MS } from './settler.ts';
import { holdsText } from './typed-value.ts';

/** As much of an `Operation` as its timing depends on. */
interface TimedAction {
  session: Session;
  tab: Tab;
  signal: AbortSignal;
  input: Input;
  target: Located;
  located: Located | undefined;
  settler: Settler | undefined;
  navigated: boolean;
  context: { written: AnyAction; options: ExecutorOptions; execute(action: AnyAction): Promise<ActionResult> };
  settle(): Promise<void>;
}

/** A field that was left before the page had finished reacting to it. */
interface DeferredField {
  located: Located;
  key: number;
  text: string;
  /** The action that types it again. */
  written: AnyAction;
}

interface Handover {
  /** The action that it is meant for. */
  heir: AnyAction;
  /** When the last press was sent, and when the next is due, by `performance.now`. */
  pressedAt?: number;
  dueAt?: number;
  fields: DeferredField[];
  /** It goes on following the timers of those fields. */
  settler?: Settler;
  expiry?: NodeJS.Timeout;
}

/** A pause ends this much early, for the next target to be found in. Its press is held back until it is due. */
const LEAD_MS = 120;
/** An action that has not come by then is not coming. */
const HANDOVER_MS = 3_000;

const handovers = new WeakMap<Tab, Handover>();

function isTimedPress(action: AnyAction | undefined): boolean {
  return isCommand(action, 'click') || isCommand(action, 'press');
}

/** One action's part in that. */
export class BatchTiming {
  /** The settler that earlier fields have handed on. */
  readonly inherited: Settler | undefined;
  /** The action's press is not to be sent before this. */
  readonly notBefore: number;
  readonly #pressedAt: number | undefined;
  #fields: DeferredField[];
  #own: DeferredField | undefined;
  #dueAt: number | undefined;
  #hasCaughtUp = false;

  /** `rest` is the action and those that follow it. */
  constructor(
    private readonly tab: Tab,
    private readonly rest: AnyAction[] = [],
  ) {
    const left = handovers.get(tab);
    handovers.delete(tab);
    clearTimeout(left?.expiry);
    const own = left?.heir === rest[0] ? left : undefined;
    if (!own) left?.settler?.end();
    this.inherited = own?.settler;
    this.notBefore = own?.dueAt ?? 0;
    this.#pressedAt = own?.pressedAt;
    this.#fields = own?.fields ?? [];
  }

  /** Whether the pause that this action is lies between two presses, and so is kept exactly. */
  get isExactPause(): boolean {
    return this.#pressedAt !== undefined && isTimedPress(this.rest[1]);
  }

  /** Pauses for `ms` from the last press, less the time that the next needs to get ready. */
  async pauseExactly(ms: number, signal: AbortSignal): Promise<void> {
    this.#dueAt = (this.#pressedAt ?? 0) + ms;
    await pause(Math.max(0, this.#dueAt - LEAD_MS - performance.now()), signal);
  }

  /** Whether an exact pause that follows is running out, so that timers and animations cannot be waited for. */
  isPressedForTime({ input }: TimedAction): boolean {
    const [own, next, then] = this.rest;
    if (!isTimedPress(own) || !isCommand(next, 'wait') || next.text || next.target || !isTimedPress(then)) return false;
    return performance.now() > (input.landedAt ?? Number.NaN) + Number(next.ms) - 2 * LEAD_MS;
  }

  /** A plain field that another follows need not wait for its long timers, such as a debounce. */
  mayDefer({ target, context }: TimedAction, field: Field, text: string): void {
    const { confirm, dryRun } = context.options.policy ?? {};
    const isPlain = field.kind === 'text' && field.drawn && !field.linked && !field.password;
    // A person who approves an action must be shown a page that is still.
    if (isPlain && isCommand(this.rest[1], 'type') && target.element.id && !confirm && !dryRun)
      this.#own = { located: target, key: field.key, text, written: { ...context.written, target: target.element.id } };
  }

  /** Whether a timer that is due in `ms` is left to the next field. What a field has sent by itself, it reports. */
  leavesTimer({ settler }: TimedAction, ms: number): boolean {
    const hasSent = !this.inherited && Boolean(settler?.activity.sends.size);
    return this.#own !== undefined && ms > SHORT_TIMER_MS && !hasSent;
  }

  /** Once one field has left timers running, all do up to the last, so that it is always the last that reports. */
  defers({ settler, navigated, tab }: TimedAction): boolean {
    const isOpen = this.inherited !== undefined || settler?.isCutShort === true;
    return this.#own !== undefined && isOpen && !navigated && !tab.dialog;
  }

  /** Whether a target is sure to be the one that would have been found in a page that was still. */
  isSureOf({ element }: Located): boolean {
    const { target } = this.rest[0] ?? {};
    return (
      !this.inherited || isElementId(target) || (typeof target === 'string' && fold(target) === fold(element.name))
    );
  }

  /** Waits for what was left to this action. Returns false if nothing was. */
  async catchUp(operation: TimedAction): Promise<boolean> {
    const early = this.notBefore - performance.now();
    if (this.#hasCaughtUp || (!this.inherited && !this.notBefore)) return false;
    this.#hasCaughtUp = true;
    await (this.inherited ? operation.settle() : pause(Math.max(0, early), operation.signal));
    return true;
  }

  /** When the last field has settled, those before it are read once more. One that has lost its text gets it again. */
  async checkDeferred(operation: TimedAction): Promise<void> {
    if (this.defers(operation)) return;
    const { submitted, navigated } = operation.settler?.activity ?? {};
    const fields = this.#fields.splice(0).filter(({ key }) => key !== operation.located?.key);
    const values = await Promise.all(
      fields.map(({ located, key }) => located.frame.call('valueIn', key).catch(ignore)),
    );
    for (const [index, { located, text, written }] of fields.entries()) {
      const value = values[index];
      if (value === undefined || holdsText(value, text) || (!value && (submitted || navigated))) continue;
      if (!submitted && (await operation.context.execute(written)).ok) continue;
      const held = quote(operation.session.redactor.clean(value), 200);
      throw new TabwrightError(
        'validation',
        `${nameElement(located.element)} did not keep its text; it holds ${held}.`,
      );
    }
  }

  /** The action has failed, so nothing is handed on. */
  cancel(): void {
    this.#own = undefined;
  }

  /** Ends the action's settler, or leaves it to the next. */
  end(operation: TimedAction): void {
    const { settler, input } = operation;
    const [own, heir] = this.rest;
    const defers = this.defers(operation);
    if (defers) settler?.handOn();
    else settler?.end();
    if (!heir) return;
    const pressedAt = isTimedPress(own) ? input.landedAt : undefined;
    const handover: Handover = { heir, pressedAt, dueAt: this.#dueAt, fields: [] };
    handovers.set(this.tab, handover);
    if (!defers || !this.#own) return;
    handover.fields = [...this.#fields.filter(({ key }) => key !== this.#own?.key), this.#own];
    handover.settler = settler;
    handover.expiry = setTimeout(() => {
      settler?.end();
      handover.settler = undefined;
    }, HANDOVER_MS).unref();
  }
}

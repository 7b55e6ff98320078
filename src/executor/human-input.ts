// Input at a person's pace. A click stays one press and release, so that the page cannot move between the two.

import { z } from 'zod';
import type { Tab } from '../browser/tab.ts';
import type { Point } from '../core/action.ts';
import { ignore, pause, timeLeft } from '../core/deadline.ts';
import { aSeed } from '../core/random.ts';
import { HumanMotion, type Speed } from './human-motion.ts';
import { type ClickOptions, Input } from './input.ts';

export interface HumanInputOptions {
  /** Default `normal`. */
  speed?: Speed;
  /** Now and then hits the wrong letter and corrects it, though never in a secret. A number is the share of letters. */
  typos?: boolean | number;
  /** The same seed gives the same paths, delays and typos. */
  seed?: number | string;
}

/** How the mouse and keyboard move: at once (the default), or like a person's, for sites that you may automate. */
export type InputOptions = 'direct' | 'human' | HumanInputOptions;

const aShare = z.custom(
  (value) => typeof value === 'boolean' || (typeof value === 'number' && value >= 0 && value <= 1),
  'expected a boolean, or a share from 0 to 1',
);

export const inputOptions: z.ZodType = z.preprocess(
  (given) => (given === 'direct' || given === 'human' ? {} : given),
  z.strictObject(
    { speed: z.enum(['slow', 'normal', 'fast']).optional(), typos: aShare.optional(), seed: aSeed.optional() },
    {
      error: ({ code }) =>
        code === 'invalid_type' ? 'expected "direct", "human" or { speed, typos, seed }' : undefined,
    },
  ),
);

/** The field that is being typed into, for a typist who may have to start again. */
interface TypedField {
  /** Nothing, if the field has gone. */
  value(): Promise<string | undefined>;
  /** Selects all of it, so that what is typed next replaces it. */
  select(): Promise<void>;
  /** Throws if the next text must not be sent. */
  beforeText: (() => Promise<void>) | undefined;
}

const TYPO_RATE = 0.03;
/** The share of an action's time that pacing may use. The rest is the page's. */
const PACED_SHARE = 0.5;
/** When that is used up, more keys than this are entered in one piece. */
const MOST_HURRIED_KEYS = 40;

/** The motion outlasts an action, so that the pointer goes on from where it was. */
const motions = new WeakMap<Tab, { style: string; motion: HumanMotion }>();

function motionFor(tab: Tab, { speed, seed }: HumanInputOptions): HumanMotion {
  const style = `${speed} ${seed}`;
  let held = motions.get(tab);
  if (held?.style !== style) held = { style, motion: new HumanMotion(speed, seed) };
  motions.set(tab, held);
  return held.motion;
}

export function createInput(tab: Tab, signal: AbortSignal, options: InputOptions = 'direct'): Input {
  if (options === 'direct') return new Input(tab, signal);
  return new HumanInput(tab, signal, options === 'human' ? {} : options);
}

export class HumanInput extends Input {
  override readonly alwaysKeyed = true;
  readonly #motion: HumanMotion;
  readonly #typoRate: number;
  readonly #pacedUntil: number;
  /** How many keys, the current one included, must still fit in the time. */
  #keysLeft = 1;
  #origin: Point | undefined;
  #jumps = false;

  constructor(tab: Tab, signal: AbortSignal, options: HumanInputOptions) {
    super(tab, signal);
    this.#motion = motionFor(tab, options);
    this.#typoRate = options.typos === true ? TYPO_RATE : options.typos || 0;
    this.#pacedUntil = performance.now() + timeLeft(signal) * PACED_SHARE;
  }

  override async travel(point: Point): Promise<boolean> {
    const from = this.#motion.position ?? this.#motion.entrance(point);
    if (this.#jumps || (from.x === point.x && from.y === point.y)) return false;
    this.#origin = from;
    await this.#follow(from, point, (step) => this.move(step));
    await this.#wait(this.#motion.hesitation());
    return true;
  }

  override async retreat(): Promise<void> {
    this.#jumps = true;
    if (this.#origin) await this.move(this.#origin);
  }

  override move(point: Point): Promise<void> {
    this.#motion.position = point;
    return super.move(point);
  }

  override click(point: Point, options?: ClickOptions): Promise<void> {
    this.#motion.position = point;
    return super.click(point, options);
  }

  override async wheel(point: Point, deltaX: number, deltaY: number): Promise<void> {
    await this.travel(point);
    await super.wheel(point, deltaX, deltaY);
  }

  /** Types the whole text of a plain field, which ends up holding it whatever slips were made. */
  async type(characters: string[], field: TypedField): Promise<void> {
    const slipped = await this.#typeOnce(characters, field, this.sensitive ? 0 : this.#typoRate);
    if (!slipped) return;
    // A field that refuses or completes letters can turn a correction into a mistake.
    const value = await field.value();
    if (value === undefined || value === characters.join('')) return;
    await field.select();
    await this.#typeOnce(characters, field, 0);
  }

  /** The wait comes after the key, so that no time passes between a check on the focus and the key that it allows. */
  override async character(character: string): Promise<void> {
    await super.character(character);
    await this.#wait(this.#motion.gap(character));
  }

  override async press(key: string): Promise<void> {
    await this.#wait(this.#motion.hesitation());
    await super.press(key);
  }

  protected override async carry(from: Point, to: Point, exact: boolean): Promise<void> {
    const { mouse } = this.tab.page;
    if (exact) await super.carry(from, to, exact);
    else await this.#follow(from, to, ({ x, y }) => this.send(() => mouse.move(x, y)));
    this.#motion.position = to;
  }

  /** An abort cuts the wait short, but the key still comes up. */
  protected override hold(release: () => Promise<unknown>): Promise<unknown> {
    return this.#wait(this.#motion.dwell()).catch(ignore).then(release);
  }

  /** Returns whether there was a slip. */
  async #typeOnce(characters: string[], field: TypedField, typoRate: number): Promise<boolean> {
    let slipped = false;
    for (const [index, character] of characters.entries()) {
      this.#keysLeft = characters.length - index;
      await field.beforeText?.();
      if (this.#spareMs <= 0 && this.#keysLeft > MOST_HURRIED_KEYS) {
        await this.insert(characters.slice(index, -1).join(''));
        await this.#typeOnce(characters.slice(-1), field, 0);
        break;
      }
      // A field that is full may send itself, so the last letter is always right.
      const slip = this.#keysLeft > 1 && this.#spareMs > 0 && this.#motion.slip(character, typoRate);
      if (slip) {
        slipped = true;
        await this.character(slip);
        await this.press('Backspace');
      }
      await this.character(character);
    }
    this.#keysLeft = 1;
    return slipped;
  }

  /** The browser takes one move for each frame, which sets the pace. */
  async #follow(from: Point, to: Point, moveTo: (point: Point) => Promise<void>): Promise<void> {
    const { width = Infinity, height = Infinity } = this.tab.page.viewportSize() ?? {};
    // A pointer that leaves the page sets off the offers that sites make to people who are going.
    const inside = (value: number, size: number): number => Math.max(0, Math.min(value, size - 1));
    for (const { x, y } of this.#motion.path(from, to).slice(0, -1)) {
      if (this.#spareMs > 0) await moveTo({ x: inside(x, width), y: inside(y, height) });
    }
    await moveTo(to);
  }

  get #spareMs(): number {
    return this.#pacedUntil - performance.now();
  }

  /** Waits for `ms`, or for less where the action would otherwise run out of time. A key has two waits. */
  async #wait(ms: number): Promise<void> {
    const allowed = Math.min(ms, this.#spareMs / (2 * this.#keysLeft));
    if (allowed >= 1) await pause(allowed, this.signal);
  }
}

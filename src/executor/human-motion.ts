import type { Point } from '../core/action.ts';
import { Random, type Seed } from '../core/random.ts';

export type Speed = 'slow' | 'normal' | 'fast';

/** How long everything takes, against `normal`. */
const TEMPO: Record<Speed, number> = { slow: 1.8, normal: 1, fast: 0.5 };
const FRAME_MS = 16;
const KEY_ROWS = ['qwertyuiop', 'asdfghjkl', 'zxcvbnm'];

/** One person's habits: the paths, delays and slips that a seed gives. It only plans; `HumanInput` sends. */
export class HumanMotion {
  /** Where the pointer was left. */
  position: Point | undefined;
  readonly #random: Random;
  readonly #tempo: number;

  constructor(speed: Speed = 'normal', seed?: Seed) {
    this.#random = new Random(seed);
    this.#tempo = TEMPO[speed];
  }

  /** Where a pointer that has not been seen yet comes into the page. */
  entrance(toward: Point): Point {
    return { x: 0, y: Math.round(this.#random.between(0.5, 1) * toward.y) };
  }

  /** One point for each frame, along a curve that starts and ends slowly. The last is exactly `to`. */
  path(from: Point, to: Point): Point[] {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    // Fitts's law: the time grows with the logarithm of the distance.
    const frames = Math.ceil((this.#vary(90) * Math.log2(1 + Math.hypot(dx, dy) / 20)) / FRAME_MS);
    const bow = this.#random.pick([-1, 1]) * this.#random.between(0.05, 0.16);
    const skew = this.#random.between(-0.6, 0.6);
    const tremor = (): number => this.#random.between(-0.7, 0.7);
    const way = Array.from({ length: frames - 1 }, (_, frame) => {
      const time = (frame + 1) / frames;
      const along = time * time * (3 - 2 * time);
      const aside = 4 * along * (1 - along) * bow * (1 + skew * (2 * along - 1));
      return {
        x: Math.round(from.x + dx * along - dy * aside + tremor()),
        y: Math.round(from.y + dy * along + dx * aside + tremor()),
      };
    });
    return [...way, to];
  }

  /** Milliseconds before a press, or before a slip is noticed. */
  hesitation(): number {
    return this.#vary(160);
  }

  /** Milliseconds for which a key stays down. */
  dwell(): number {
    return this.#vary(60);
  }

  /** Milliseconds after `character`: longer between words, and now and then much longer. */
  gap(character: string): number {
    const betweenWords = /[\s.,;:!?@]/.test(character);
    return this.#vary(betweenWords ? (this.#random.chance(0.15) ? 500 : 130) : 75);
  }

  /** With probability `rate`, the letter on a key beside that of `character`. Only letters are ever missed. */
  slip(character: string, rate: number): string | undefined {
    const letter = character.toLowerCase();
    const row = /^[a-z]$/i.test(character) ? KEY_ROWS.find((keys) => keys.includes(letter)) : undefined;
    if (!row || !this.#random.chance(rate)) return undefined;
    const at = row.indexOf(letter);
    const beside = this.#random.pick(row.charAt(at - 1) + row.charAt(at + 1));
    return letter === character ? beside : beside.toUpperCase();
  }

  /** Mostly near `ms`, with a longer tail above it than below. */
  #vary(ms: number): number {
    return ms * this.#tempo * Math.exp(this.#random.between(-0.4, 0.4) + this.#random.between(-0.4, 0.4));
  }
}

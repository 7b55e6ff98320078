/** How long one thread has been at work, as another can read it meanwhile. Node can tell that by itself, but Bun cannot. */
export class BusyClock {
  /** The total; while work goes on, less the time at which it began. As one number, it is never read half-written. */
  readonly #ms: Float64Array;

  constructor(readonly buffer = new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)) {
    this.#ms = new Float64Array(buffer);
  }

  get ms(): number {
    const [ms = 0] = this.#ms;
    return ms < 0 ? ms + now() : ms;
  }

  time(work: () => void): void {
    this.#ms[0] = this.ms - now();
    try {
      work();
    } finally {
      this.#ms[0] = this.ms;
    }
  }
}

function now(): number {
  return performance.timeOrigin + performance.now();
}

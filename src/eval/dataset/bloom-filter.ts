const BITS = 2 ** 28;

/**
 * A Bloom filter over 128-bit hashes, so that memory stays at 32 MB however much is written. It never misses a
 * duplicate; at ten million examples, it takes about one new one in 2,700 for a duplicate.
 */
export class BloomFilter {
  readonly #bits = new Uint8Array(BITS / 8);

  /** Adds a hash, given in hex, and says whether it is new. */
  add(hash: string): boolean {
    let isNew = false;
    for (let at = 0; at < 32; at += 8) {
      const bit = Number.parseInt(hash.slice(at, at + 8), 16) % BITS;
      const byte = this.#bits[bit >> 3] ?? 0;
      isNew ||= !(byte & (1 << (bit & 7)));
      this.#bits[bit >> 3] = byte | (1 << (bit & 7));
    }
    return isNew;
  }
}

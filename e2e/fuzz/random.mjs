// Choices that a seed decides.

export class Random {
  #state;

  /** @param {number} seed */
  constructor(seed) {
    this.#state = Math.imul(seed, 0x2c1b3c6d);
  }

  /** @param {number} limit */
  below(limit) {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % Math.max(limit, 1);
  }

  /** @param {number} times */
  onceIn(times) {
    return this.below(times) === 0;
  }

  /**
   * @template T
   * @param {T[]} items
   */
  pick(items) {
    return items[this.below(items.length)];
  }
}

const [KEY, SLOT, NOTE, PLACE, NEXT, WIDTH] = [0, 1, 2, 3, 4, 5];
const NONE = -1;

/** A multimap from 32-bit keys to three integers. It takes 24 bytes an entry, where a Map of objects takes over 100. */
export class Table {
  #heads = new Int32Array(1 << 10).fill(NONE);
  #entries = new Int32Array(WIDTH << 10);
  #size = 0;

  add(key: number, slot: number, note = 0, place = 0): void {
    if (this.#size === this.#heads.length) {
      const entries = new Int32Array(2 * this.#entries.length);
      entries.set(this.#entries);
      this.#entries = entries;
      this.#heads = new Int32Array(2 * this.#heads.length);
      this.keep(() => true);
    }
    const at = this.#size++ * WIDTH;
    this.#entries[at + KEY] = key;
    this.#entries[at + SLOT] = slot;
    this.#entries[at + NOTE] = note;
    this.#entries[at + PLACE] = place;
    this.#chain(at);
  }

  /** Visits the entries of a key, in no particular order. */
  find(key: number, visit: (slot: number, note: number, place: number) => void): void {
    const entries = this.#entries;
    for (let at = this.#heads[this.#bucket(key)]; at !== NONE; at = entries[at + NEXT]) {
      if (entries[at + KEY] === key) visit(entries[at + SLOT], entries[at + NOTE], entries[at + PLACE]);
    }
  }

  /** Removes, and overwrites, the entries of every other slot. */
  keep(wanted: (slot: number) => boolean): void {
    const end = this.#size * WIDTH;
    this.#heads.fill(NONE);
    this.#size = 0;
    for (let from = 0; from < end; from += WIDTH) {
      if (!wanted(this.#entries[from + SLOT])) continue;
      const at = this.#size++ * WIDTH;
      if (at < from) this.#entries.copyWithin(at, from, from + WIDTH);
      this.#chain(at);
    }
    this.#entries.fill(0, this.#size * WIDTH, end);
  }

  #chain(at: number): void {
    const bucket = this.#bucket(this.#entries[at + KEY]);
    this.#entries[at + NEXT] = this.#heads[bucket];
    this.#heads[bucket] = at;
  }

  #bucket(key: number): number {
    return Math.imul(key ^ (key >>> 15), 0x9e3779b1) >>> (Math.clz32(this.#heads.length) + 1);
  }
}

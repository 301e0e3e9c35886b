import { Random } from '../../random.ts';
import type { Bins, Columns } from './columns.ts';
import { BestSplitter, RandomSplitter, type Node } from './splitters.ts';
import { LEAF, type Tree } from './tree.ts';

export interface Growing {
  columns: Columns;
  /** With bins a split is the best of its column; without, it is drawn at random. */
  bins?: Bins;
  /** How many columns compete for each split. */
  candidates: number;
  minLeaf: number;
  maxDepth: number;
  bootstrap: boolean;
}

export interface Grown {
  tree: Tree;
  /** How much each node's split lowered the impurity, summed over its rows. */
  gains: Float64Array;
  /** How often each row was drawn. */
  draws: Uint8Array;
}

/** One tree for each seed, whichever thread grows it. */
export function growTrees(growing: Growing, seeds: number[]): Grown[] {
  const grower = new Grower(growing);
  return seeds.map((seed) => grower.grow(new Random(seed)));
}

/** Holds the working memory, which serves one tree after another. */
class Grower {
  readonly #growing: Growing;
  /** The drawn rows. Each node owns a stretch of them, and hands its two ends to its children. */
  readonly #order: Int32Array;
  readonly #candidates: Int32Array;
  readonly #node: Node;
  readonly #tree: Tree;
  readonly #gains: Float64Array;

  constructor(growing: Growing) {
    const { rows, width, outputs } = growing.columns;
    this.#growing = growing;
    this.#order = new Int32Array(rows);
    this.#candidates = new Int32Array(width);
    this.#gains = new Float64Array(2 * rows);
    this.#tree = {
      columns: new Int32Array(2 * rows),
      thresholds: new Float64Array(2 * rows),
      links: new Int32Array(2 * rows),
      outputs: new Float64Array((rows + outputs) * outputs),
    };
    this.#node = {
      size: 0,
      rows: new Int32Array(rows),
      slots: new Int32Array(rows),
      counts: new Float64Array(rows),
      amounts: new Float64Array(rows),
      totals: new Float64Array(outputs + 1),
      score: -Infinity,
      column: LEAF,
      threshold: 0.5,
    };
  }

  grow(random: Random): Grown {
    const { columns: data, bins, candidates: wanted, minLeaf, maxDepth, bootstrap } = this.#growing;
    const { rows, width, outputs: slots } = data;
    const { columns, thresholds, links, outputs } = this.#tree;
    const node = this.#node;
    const candidates = this.#candidates;
    const splitter = bins ? new BestSplitter(data, bins, minLeaf) : new RandomSplitter(data, random, minLeaf);

    const draws = new Uint8Array(rows).fill(bootstrap ? 0 : 1);
    if (bootstrap) for (let i = 0; i < rows; i++) draws[random.below(rows)]++;
    let drawn = 0;
    for (let row = 0; row < rows; row++) if (draws[row] > 0) this.#order[drawn++] = row;
    for (let c = 0; c < width; c++) candidates[c] = c;

    // Leaves of one class share their outputs, which come first.
    let used = slots > 1 ? slots * slots : 0;
    for (let i = 0; i < used; i++) outputs[i] = +(i % (slots + 1) === 0);

    let count = 0;
    const waiting = [0, drawn, 0, -1];
    while (waiting.length > 0) {
      const parent = waiting.pop()!;
      const depth = waiting.pop()!;
      const to = waiting.pop()!;
      const from = waiting.pop()!;
      const at = count++;
      if (parent >= 0) links[parent] = at;

      const pure = this.#gather(from, to, draws);
      const size = node.totals[slots];
      if (!pure && depth < maxDepth && size >= 2 * minLeaf) {
        for (let tried = 0, useful = 0; tried < width && useful < wanted; tried++) {
          const pick = tried + random.below(width - tried);
          const column = candidates[pick];
          candidates[pick] = candidates[tried];
          candidates[tried] = column;
          if (splitter.offer(node, column)) useful++;
        }
      }

      columns[at] = node.column;
      thresholds[at] = this.#gains[at] = 0;
      if (node.column !== LEAF) {
        let unsplit = 0;
        for (let k = 0; k < slots; k++) unsplit += (node.totals[k] * node.totals[k]) / size;
        this.#gains[at] = Math.max(0, node.score - unsplit);
        thresholds[at] = node.threshold;
        const middle = this.#part(from, to);
        waiting.push(middle, to, depth + 1, at, from, middle, depth + 1, -1);
      } else if (pure && slots > 1) {
        links[at] = node.slots[0] * slots;
      } else {
        links[at] = used;
        for (let k = 0; k < slots; k++) outputs[used++] = node.totals[k] / size;
      }
    }
    const tree = {
      columns: columns.slice(0, count),
      thresholds: thresholds.slice(0, count),
      links: links.slice(0, count),
      outputs: outputs.slice(0, used),
    };
    return { tree, gains: this.#gains.slice(0, count), draws };
  }

  /** Makes a stretch of rows the node to split, and tells whether they all have the same target. */
  #gather(from: number, to: number, draws: Uint8Array): boolean {
    const { slots, amounts, outputs } = this.#growing.columns;
    const node = this.#node;
    const { totals } = node;
    const order = this.#order;
    const slot = slots[order[from]];
    const amount = amounts[order[from]];
    for (let k = 0; k < outputs; k++) totals[k] = 0;
    let size = 0;
    let differs = 0;
    for (let i = 0; i < to - from; i++) {
      const row = (node.rows[i] = order[from + i]);
      size += node.counts[i] = draws[row];
      totals[(node.slots[i] = slots[row])] += node.amounts[i] = draws[row] * amounts[row];
      differs |= (slots[row] ^ slot) | +(amounts[row] !== amount);
    }
    totals[outputs] = size;
    node.size = to - from;
    node.score = -Infinity;
    node.column = LEAF;
    return differs === 0;
  }

  /** Moves the node's rows to the side of its split that they belong on, and gives the first of the right. */
  #part(from: number, to: number): number {
    const { values, rows: height } = this.#growing.columns;
    const { size, rows, column, threshold } = this.#node;
    const order = this.#order;
    let left = from;
    let right = to - 1;
    for (let i = 0; i < size; i++) {
      const isLeft = +(values[column * height + rows[i]] <= threshold);
      order[left] = order[right] = rows[i];
      left += isLeft;
      right -= 1 - isLeft;
    }
    return left;
  }
}

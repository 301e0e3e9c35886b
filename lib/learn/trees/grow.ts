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
  /** All rows, those of one slot together. */
  readonly #grouped: Int32Array;
  readonly #spare: Int32Array;
  readonly #candidates: Int32Array;
  readonly #node: Node;
  readonly #tree: Tree;
  readonly #gains: Float64Array;

  constructor(growing: Growing) {
    const { rows, width, outputs, slots } = growing.columns;
    this.#growing = growing;
    this.#grouped = Int32Array.from(slots.keys()).toSorted((a, b) => slots[a] - slots[b] || a - b);
    this.#spare = new Int32Array(rows);
    this.#candidates = new Int32Array(width);
    this.#gains = new Float64Array(2 * rows);
    this.#tree = {
      columns: new Int32Array(2 * rows),
      thresholds: new Float64Array(2 * rows),
      links: new Int32Array(2 * rows),
      outputs: new Float64Array((rows + outputs) * outputs),
    };
    this.#node = {
      rows: new Int32Array(rows),
      counts: new Int32Array(rows),
      amounts: new Float64Array(rows),
      groups: 0,
      starts: new Int32Array(outputs + 1),
      totals: new Float64Array(outputs),
      size: 0,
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
    // Each node owns a stretch of the drawn rows, and hands its two ends to its children.
    let drawn = 0;
    for (const row of this.#grouped) if (draws[row] > 0) node.rows[drawn++] = row;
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
      const { size, groups, starts, totals } = node;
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
        for (let group = 0; group < groups; group++) unsplit += (totals[group] * totals[group]) / size;
        this.#gains[at] = Math.max(0, node.score - unsplit);
        thresholds[at] = node.threshold;
        const middle = this.#part(from, to);
        waiting.push(middle, to, depth + 1, at, from, middle, depth + 1, -1);
      } else if (pure && slots > 1) {
        links[at] = data.slots[node.rows[from]] * slots;
      } else {
        links[at] = used;
        outputs.fill(0, used, used + slots);
        for (let group = 0; group < groups; group++)
          outputs[used + data.slots[node.rows[starts[group]]]] = totals[group] / size;
        used += slots;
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
    const { slots, amounts } = this.#growing.columns;
    const node = this.#node;
    const { rows, counts, amounts: weighted, starts, totals } = node;
    const amount = amounts[rows[from]];
    let [groups, size, differs] = [0, 0, 0];
    for (let i = from; i < to; groups++) {
      const slot = slots[rows[i]];
      let total = 0;
      for (starts[groups] = i; i < to && slots[rows[i]] === slot; i++) {
        const row = rows[i];
        size += counts[i] = draws[row];
        total += weighted[i] = draws[row] * amounts[row];
        differs |= +(amounts[row] !== amount);
      }
      totals[groups] = total;
    }
    starts[groups] = to;
    node.groups = groups;
    node.size = size;
    node.score = -1;
    node.column = LEAF;
    return groups === 1 && differs === 0;
  }

  /** Moves the node's rows to their side of its split, in the order that they had, and gives the first of the right. */
  #part(from: number, to: number): number {
    const { values, rows: height } = this.#growing.columns;
    const { rows, column, threshold } = this.#node;
    const spare = this.#spare;
    const first = column * height;
    let left = from;
    let right = 0;
    for (let i = from; i < to; i++) {
      const row = (rows[left] = spare[right] = rows[i]);
      const isLeft = +(values[first + row] <= threshold);
      left += isLeft;
      right += 1 - isLeft;
    }
    for (let i = 0; i < right; i++) rows[left + i] = spare[i];
    return left;
  }
}

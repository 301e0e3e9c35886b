import type { Random } from '../../random.ts';
import { BINS, type Bins, type Columns } from './columns.ts';

/**
 * The node being split. The grower fills it; a splitter improves on `score`. Its rows lie in groups, one for
 * each slot that it holds, so that deep nodes pay only for their two or three classes.
 */
export interface Node {
  rows: Int32Array;
  /** How often each of the rows was drawn, and its amount that many times. */
  counts: Int32Array;
  amounts: Float64Array;
  groups: number;
  /** Where each group starts among the rows, and then where the last ends. */
  starts: Int32Array;
  /** The sum of each group's amounts, and of all counts. */
  totals: Float64Array;
  size: number;
  score: number;
  column: number;
  threshold: number;
}

/** Offers the node a split of one column. It answers false if the column is the same in all its rows. */
export interface Splitter {
  offer(node: Node, column: number): boolean;
}

/**
 * Whether a split is the node's best so far, by the squared sums of both sides over their sizes. The higher
 * they are, the lower is the Gini impurity of classes, or the squared error of numbers.
 */
function improves(
  node: Node,
  leftSquares: number,
  rightSquares: number,
  leftSize: number,
  minLeaf: number,
): boolean {
  const rightSize = node.size - leftSize;
  const scaled = leftSquares * rightSize + rightSquares * leftSize;
  // Most splits fail, and so they fail without a division.
  if (scaled <= node.score * leftSize * rightSize || leftSize < minLeaf || rightSize < minLeaf) return false;
  node.score = scaled / (leftSize * rightSize);
  return true;
}

/** Finds the best threshold without sorting: rows go into a histogram, and bits mark the bins to visit. */
export class BestSplitter implements Splitter {
  readonly #columns: Columns;
  readonly #bins: Bins;
  readonly #minLeaf: number;
  readonly #histogram: Float64Array;
  readonly #left: Float64Array;
  readonly #sizes = new Int32Array(BINS);
  readonly #filled = new Int32Array(BINS / 32);

  constructor(columns: Columns, bins: Bins, minLeaf: number) {
    this.#columns = columns;
    this.#bins = bins;
    this.#minLeaf = minLeaf;
    this.#histogram = new Float64Array(BINS * columns.outputs);
    this.#left = new Float64Array(columns.outputs);
  }

  offer(node: Node, column: number): boolean {
    const { codes, lows, highs } = this.#bins;
    const { rows, counts, amounts, groups, starts, totals } = node;
    const histogram = this.#histogram;
    const sizes = this.#sizes;
    const filled = this.#filled;
    const left = this.#left;
    const minLeaf = this.#minLeaf;
    const first = column * this.#columns.rows;

    let words = 0;
    for (let group = 0; group < groups; group++) {
      left[group] = 0;
      for (let i = starts[group], end = starts[group + 1]; i < end; i++) {
        const bin = codes[first + rows[i]];
        histogram[bin * groups + group] += amounts[i];
        sizes[bin] += counts[i];
        filled[bin >> 5] |= 1 << bin;
        words |= 1 << (bin >> 5);
      }
    }

    let leftSize = 0;
    let bins = 0;
    // The bin that the best split so far follows, until the next one shows where its threshold lies.
    let open = -1;
    for (; words !== 0; words &= words - 1) {
      const word = 31 - Math.clz32(words & -words);
      for (let bits = filled[word]; bits !== 0; bits &= bits - 1) {
        const bin = word * 32 + 31 - Math.clz32(bits & -bits);
        if (open >= 0) {
          node.column = column;
          node.threshold = (highs[column * BINS + open] + lows[column * BINS + bin]) / 2;
        }
        let leftSquares = 0;
        let rightSquares = 0;
        for (let group = 0, at = bin * groups; group < groups; group++, at++) {
          const sum = (left[group] += histogram[at]);
          const rest = totals[group] - sum;
          histogram[at] = 0;
          leftSquares += sum * sum;
          rightSquares += rest * rest;
        }
        leftSize += sizes[bin];
        sizes[bin] = 0;
        open = improves(node, leftSquares, rightSquares, leftSize, minLeaf) ? bin : -1;
        bins++;
      }
      filled[word] = 0;
    }
    return bins > 1;
  }
}

/** Draws one threshold between the column's extremes in the node, as extra trees do. */
export class RandomSplitter implements Splitter {
  readonly #columns: Columns;
  readonly #random: Random;
  readonly #minLeaf: number;
  readonly #values: Float32Array;

  constructor(columns: Columns, random: Random, minLeaf: number) {
    this.#columns = columns;
    this.#random = random;
    this.#minLeaf = minLeaf;
    this.#values = new Float32Array(columns.rows);
  }

  offer(node: Node, column: number): boolean {
    const all = this.#columns.values;
    const { rows, counts, amounts, groups, starts, totals } = node;
    const values = this.#values;
    const first = column * this.#columns.rows;

    let low = all[first + rows[starts[0]]];
    let high = low;
    for (let i = starts[0], end = starts[groups]; i < end; i++) {
      const value = (values[i] = all[first + rows[i]]);
      if (value < low) low = value;
      if (value > high) high = value;
    }
    if (low === high) return false;

    const threshold = this.#random.between(low, high);
    let leftSize = 0;
    let leftSquares = 0;
    let rightSquares = 0;
    for (let group = 0; group < groups; group++) {
      const end = starts[group + 1];
      // Arithmetic in place of a branch, which the processor would guess wrongly half of the time.
      let count = 0;
      for (let i = starts[group]; i < end; i++) count += Math.imul(counts[i], +(values[i] <= threshold));
      // Of a class, the amounts are the counts.
      let sum = count;
      if (this.#columns.outputs === 1) {
        sum = 0;
        for (let i = starts[group]; i < end; i++) sum += +(values[i] <= threshold) * amounts[i];
      }
      leftSize += count;
      leftSquares += sum * sum;
      rightSquares += (totals[group] - sum) * (totals[group] - sum);
    }
    if (improves(node, leftSquares, rightSquares, leftSize, this.#minLeaf)) {
      node.column = column;
      node.threshold = threshold;
    }
    return true;
  }
}

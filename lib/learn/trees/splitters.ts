import type { Random } from '../../random.ts';
import { BINS, type Bins, type Columns } from './columns.ts';

/** The rows of the node being split, packed side by side. The grower fills it; a splitter improves on `score`. */
export interface Node {
  size: number;
  rows: Int32Array;
  slots: Int32Array;
  /** How often each row was drawn, and its amount that many times. */
  counts: Float64Array;
  amounts: Float64Array;
  /** The sum of each slot, then the number of rows. */
  totals: Float64Array;
  score: number;
  column: number;
  threshold: number;
}

/** Offers the node a split of one column. It answers false if the column is the same in all its rows. */
export interface Splitter {
  offer(node: Node, column: number): boolean;
}

/**
 * The squared sums of both sides over their sizes. The higher it is, the lower is the Gini impurity of classes,
 * or the squared error of numbers.
 */
function scoreOf(left: Float64Array, totals: Float64Array, outputs: number, minLeaf: number): number {
  const leftSize = left[outputs];
  const rightSize = totals[outputs] - leftSize;
  if (leftSize < minLeaf || rightSize < minLeaf) return -Infinity;
  let leftSquares = 0;
  let rightSquares = 0;
  for (let k = 0; k < outputs; k++) {
    const rest = totals[k] - left[k];
    leftSquares += left[k] * left[k];
    rightSquares += rest * rest;
  }
  return leftSquares / leftSize + rightSquares / rightSize;
}

/** Finds the best threshold without sorting: rows go into a histogram, and bits mark the bins to visit. */
export class BestSplitter implements Splitter {
  readonly #columns: Columns;
  readonly #bins: Bins;
  readonly #minLeaf: number;
  readonly #histogram: Float64Array;
  readonly #left: Float64Array;
  readonly #filled = new Int32Array(BINS / 32);

  constructor(columns: Columns, bins: Bins, minLeaf: number) {
    this.#columns = columns;
    this.#bins = bins;
    this.#minLeaf = minLeaf;
    this.#histogram = new Float64Array(BINS * (columns.outputs + 1));
    this.#left = new Float64Array(columns.outputs + 1);
  }

  offer(node: Node, column: number): boolean {
    const { outputs } = this.#columns;
    const { codes, lows, highs } = this.#bins;
    const { size, rows, slots, counts, amounts, totals } = node;
    const histogram = this.#histogram;
    const filled = this.#filled;
    const left = this.#left;
    const stride = outputs + 1;
    const first = column * this.#columns.rows;

    let words = 0;
    for (let i = 0; i < size; i++) {
      const bin = codes[first + rows[i]];
      histogram[bin * stride + slots[i]] += amounts[i];
      histogram[bin * stride + outputs] += counts[i];
      filled[bin >> 5] |= 1 << bin;
      words |= 1 << (bin >> 5);
    }

    for (let k = 0; k < stride; k++) left[k] = 0;
    let previous = -1;
    let varies = false;
    for (; words !== 0; words &= words - 1) {
      const word = 31 - Math.clz32(words & -words);
      for (let bits = filled[word]; bits !== 0; bits &= bits - 1) {
        const bin = word * 32 + 31 - Math.clz32(bits & -bits);
        if (previous >= 0) {
          varies = true;
          const score = scoreOf(left, totals, outputs, this.#minLeaf);
          if (score > node.score) {
            node.score = score;
            node.column = column;
            node.threshold = (highs[column * BINS + previous] + lows[column * BINS + bin]) / 2;
          }
        }
        for (let k = 0, at = bin * stride; k < stride; k++, at++) {
          left[k] += histogram[at];
          histogram[at] = 0;
        }
        previous = bin;
      }
      filled[word] = 0;
    }
    return varies;
  }
}

/** Draws one threshold between the column's extremes in the node, as extra trees do. */
export class RandomSplitter implements Splitter {
  readonly #columns: Columns;
  readonly #random: Random;
  readonly #minLeaf: number;
  readonly #values: Float32Array;
  readonly #left: Float64Array;

  constructor(columns: Columns, random: Random, minLeaf: number) {
    this.#columns = columns;
    this.#random = random;
    this.#minLeaf = minLeaf;
    this.#values = new Float32Array(columns.rows);
    this.#left = new Float64Array(columns.outputs + 1);
  }

  offer(node: Node, column: number): boolean {
    const { outputs, values: all } = this.#columns;
    const { size, rows, slots, counts, amounts } = node;
    const values = this.#values;
    const left = this.#left;
    const first = column * this.#columns.rows;

    let low = Infinity;
    let high = -Infinity;
    for (let i = 0; i < size; i++) {
      const value = (values[i] = all[first + rows[i]]);
      if (value < low) low = value;
      if (value > high) high = value;
    }
    if (low === high) return false;

    const threshold = this.#random.between(low, high);
    for (let k = 0; k < outputs; k++) left[k] = 0;
    let leftSize = 0;
    for (let i = 0; i < size; i++) {
      // Arithmetic in place of a branch, which the processor would guess wrongly half of the time.
      const isLeft = +(values[i] <= threshold);
      left[slots[i]] += isLeft * amounts[i];
      leftSize += isLeft * counts[i];
    }
    left[outputs] = leftSize;
    const score = scoreOf(left, node.totals, outputs, this.#minLeaf);
    if (score > node.score) {
      node.score = score;
      node.column = column;
      node.threshold = threshold;
    }
    return true;
  }
}

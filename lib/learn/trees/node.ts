import type { Columns } from './columns.ts';
import { LEAF } from './tree.ts';

/**
 * The node being split. Its rows lie in groups, one for each slot that it holds, so that deep nodes pay only for
 * their two or three classes.
 */
export interface Node {
  /** A row stands here as often as it was drawn. */
  rows: Int32Array;
  groups: number;
  /** Where each group starts among the rows, and then where the last ends. */
  starts: Int32Array;
  /** The sum of each group's amounts. */
  totals: Float64Array;
  size: number;
  /** The score of leaving it whole. */
  unsplit: number;
  /** The sample of each group: its first row, the step to the next, and how many rows each stands for. */
  firsts: Int32Array;
  steps: Int32Array;
  weights: Float64Array;
  /** How many rows the sample has. */
  sampled: number;
  /** The best split so far. */
  score: number;
  column: number;
  threshold: number;
}

export const emptyNode = ({ outputs }: Columns): Node => ({
  rows: new Int32Array(0),
  groups: 0,
  starts: new Int32Array(outputs + 1),
  totals: new Float64Array(outputs),
  size: 0,
  unsplit: -Infinity,
  firsts: new Int32Array(outputs),
  steps: new Int32Array(outputs),
  weights: new Float64Array(outputs),
  sampled: 0,
  score: -Infinity,
  column: LEAF,
  threshold: -Infinity,
});

/** Makes a stretch of rows the node, and tells whether they all have the same target. */
export function gather(node: Node, data: Columns, rows: Int32Array, from: number, to: number): boolean {
  const { slots, amounts, outputs } = data;
  const { starts, totals } = node;
  let groups = 0;
  for (let start = (starts[0] = from); start < to; start = starts[++groups]) {
    const slot = slots[rows[start]];
    // A binary search finds the group's last row.
    let last = slots[rows[to - 1]] === slot ? to - 1 : start;
    for (let span = to - last; span > 1; span -= span >> 1)
      last += (span >> 1) & (0 - +(slots[rows[last + (span >> 1)]] === slot));
    starts[groups + 1] = last + 1;
    totals[groups] = last + 1 - start;
  }
  let differs = groups - 1;
  if (outputs === 1) {
    let total = 0;
    for (let i = from, first = amounts[rows[from]]; i < to; i++) {
      total += amounts[rows[i]];
      differs |= +(amounts[rows[i]] !== first);
    }
    totals[0] = total;
  }
  let squares = 0;
  for (let group = 0; group < groups; group++) squares += totals[group] * totals[group];
  node.rows = rows;
  node.groups = groups;
  node.size = to - from;
  node.unsplit = squares / node.size;
  node.column = LEAF;
  return differs === 0;
}

/**
 * Starts the search for a split anew, on about `density` × √n of each group's n rows, at even steps from `phase`
 * of a step. Small groups stay whole, so that no class is lost.
 */
export function sample(node: Node, density: number, phase: number): void {
  const { groups, starts, firsts, steps, weights } = node;
  let sampled = 0;
  for (let group = 0; group < groups; group++) {
    const size = starts[group + 1] - starts[group];
    if (size < 4 * density * density) {
      firsts[group] = starts[group];
      steps[group] = weights[group] = 1;
      sampled += size;
    } else {
      const step = (steps[group] = (Math.sqrt(size) / density) | 0);
      const skipped = (phase * step) | 0;
      const taken = Math.ceil((size - skipped) / step) | 0;
      firsts[group] = starts[group] + skipped;
      weights[group] = size / taken;
      sampled += taken;
    }
  }
  node.sampled = sampled;
  node.score = -1;
  node.column = LEAF;
}

/** What a split that tells nothing about the classes seems to gain, on average, by the sample's chance alone. */
export function chanceGain({ groups, totals, weights, size, unsplit }: Node): number {
  let gain = 0;
  for (let group = 0; group < groups; group++) {
    const share = totals[group] / size;
    gain += (weights[group] - 1) * share * (1 - 2 * share + unsplit / size);
  }
  return gain;
}

/**
 * Whether a split is the node's best so far, by the squared sums of both sides over their sizes. The higher
 * they are, the lower is the Gini impurity of classes, or the squared error of numbers.
 */
export function improves(node: Node, leftSquares: number, rightSquares: number, leftSize: number): boolean {
  const rightSize = node.size - leftSize;
  const scaled = leftSquares * rightSize + rightSquares * leftSize;
  // Most splits fail, and so they fail without a division.
  if (scaled <= node.score * leftSize * rightSize) return false;
  node.score = scaled / (leftSize * rightSize);
  return true;
}

/** No split does better than one that leaves a class on each side. */
export const isPerfect = ({ groups, score, size }: Node): boolean => groups === 2 && score >= size;

/**
 * Deals the node's rows to the two ends of the same stretch of `next`, and gives the first of the right.
 * The right end is reversed, which keeps its groups together.
 */
export function part(node: Node, { values, rows: height }: Columns, next: Int32Array): number {
  const { rows, starts, groups, column, threshold } = node;
  const first = Math.imul(column, height);
  let left = starts[0];
  let right = starts[groups] - 1;
  for (let i = left, last = right; i <= last; i++) {
    const row = (next[left] = next[right] = rows[i]);
    const isLeft = +(values[(first + row) | 0] <= threshold);
    left = (left + isLeft) | 0;
    right = (right + isLeft - 1) | 0;
  }
  return left;
}

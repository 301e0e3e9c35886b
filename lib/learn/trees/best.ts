import { BINS, type Bins, type Columns } from './columns.ts';
import { improves, isPerfect, type Node } from './node.ts';

/** Working memory for the best thresholds. Its cells and bits are zero between searches. */
export const histogramOf = (data: Columns, bins: Bins, minLeaf: number) => ({
  data,
  bins,
  minLeaf,
  /** For each bin, the rows of each group; or, of a number, the rows and their sum. */
  cells: new Float64Array(BINS * Math.max(2, data.outputs)),
  left: new Float64Array(data.outputs),
  filled: new Int32Array(BINS / 32),
});
export type Histogram = ReturnType<typeof histogramOf>;

export function varies(
  { rows, starts, groups }: Node,
  { data, bins: { codes } }: Histogram,
  column: number,
): boolean {
  const first = column * data.rows;
  const code = codes[first + rows[starts[0]]];
  for (let i = starts[groups] - 1; i > starts[0]; i--) if (codes[first + rows[i]] !== code) return true;
  return false;
}

/** Puts the sample into the histogram. Bits mark the filled bins, and those of the answer their filled words. */
function fill(node: Node, { data, bins: { codes }, cells, left, filled }: Histogram, column: number): number {
  const { rows, groups, starts, firsts, steps, weights } = node;
  const { amounts } = data;
  const numeric = data.outputs === 1;
  const stride = Math.max(2, groups);
  const first = Math.imul(column, data.rows);
  let words = 0;
  for (let group = 0; group < groups; group++) {
    const weight = weights[group];
    left[group] = 0;
    for (let i = firsts[group], end = starts[group + 1], step = steps[group]; i < end; i += step) {
      const bin = codes[(first + rows[i]) | 0];
      const at = (Math.imul(bin, stride) + group) | 0;
      cells[at] += weight;
      if (numeric) cells[at + 1] += amounts[rows[i]];
      filled[bin >> 5] |= 1 << bin;
      words |= 1 << (bin >> 5);
    }
  }
  return words;
}

/** Gives the node the best split of the first `count` columns. */
export function offerBest(node: Node, histogram: Histogram, columns: Int32Array, count: number): void {
  for (let i = 0; i < count && !isPerfect(node); i++) offer(node, histogram, columns[i]);
}

/** Finds a column's best threshold without sorting, by a visit to each filled bin. */
function offer(node: Node, histogram: Histogram, column: number): void {
  const { data, bins, minLeaf, cells, left, filled } = histogram;
  const { groups, totals } = node;
  const numeric = data.outputs === 1;
  // Half a row allows for the rounding of weights.
  const least = minLeaf - 0.5;
  const most = node.size - least;
  const firstTotal = totals[0];
  const secondTotal = numeric ? 0 : totals[1];
  const stride = Math.max(2, groups);
  // The sums of the first two cells stay in registers, since most nodes have no more.
  let first = 0;
  let second = 0;
  let leftSize = 0;
  let leftSquares = 0;
  let rightSquares = 0;
  let previous = 0;
  // The filled bins on either side of the best threshold.
  let below = -1;
  let above = -1;
  for (let words = fill(node, histogram, column); words !== 0; words &= words - 1) {
    const word = 31 - Math.clz32(words & -words);
    for (let bits = filled[word]; bits !== 0; bits &= bits - 1) {
      const bin = word * 32 + 31 - Math.clz32(bits & -bits);
      if (leftSize > least && leftSize < most && improves(node, leftSquares, rightSquares, leftSize)) {
        below = previous;
        above = bin;
      }
      previous = bin;
      const at = Math.imul(bin, stride);
      first += cells[at];
      second += cells[at + 1];
      cells[at] = cells[at + 1] = 0;
      if (numeric) {
        leftSize = first;
        leftSquares = second * second;
        rightSquares = (firstTotal - second) * (firstTotal - second);
      } else {
        leftSize = first + second;
        leftSquares = first * first + second * second;
        rightSquares =
          (firstTotal - first) * (firstTotal - first) + (secondTotal - second) * (secondTotal - second);
        for (let group = 2; group < groups; group++) {
          const sum = (left[group] += cells[at + group]);
          const rest = totals[group] - sum;
          cells[at + group] = 0;
          leftSize += sum;
          leftSquares += sum * sum;
          rightSquares += rest * rest;
        }
      }
    }
    filled[word] = 0;
  }
  if (below < 0) return;
  node.column = column;
  node.threshold = (bins.highs[column * BINS + below] + bins.lows[column * BINS + above]) / 2;
}

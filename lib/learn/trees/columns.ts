import { outputsOf, type Examples } from '../examples.ts';

/** A split search sorts a column's values into this many bins at most: 32 words of 32 bits mark the filled ones. */
export const BINS = 1024;

/**
 * Examples a column at a time, in memory that worker threads share. Classes and numbers are split alike:
 * each row adds its amount (1, or its number) to its slot (its class, or the only one).
 */
export interface Columns {
  rows: number;
  width: number;
  outputs: number;
  values: Float32Array;
  slots: Int32Array;
  amounts: Float64Array;
}

/** Each value's bin, and each bin's extremes. Up to BINS distinct values, every one has a bin of its own. */
export interface Bins {
  codes: Uint16Array;
  lows: Float32Array;
  highs: Float32Array;
}

function shared<Values>(
  Kind: { new (buffer: SharedArrayBuffer): Values; BYTES_PER_ELEMENT: number },
  length: number,
): Values {
  return new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT));
}

export function columnsOf(examples: Examples): Columns {
  const { inputs, targets, classes } = examples;
  const rows = inputs.length;
  const width = inputs[0].length;
  const values = shared<Float32Array>(Float32Array, rows * width);
  inputs.forEach((input, row) => {
    for (let c = 0; c < width; c++) values[c * rows + row] = input[c];
  });
  const slots = shared<Int32Array>(Int32Array, rows);
  const amounts = shared<Float64Array>(Float64Array, rows).fill(1);
  (classes > 0 ? slots : amounts).set(targets);
  return { rows, width, outputs: outputsOf(examples), values, slots, amounts };
}

export function binsOf({ rows, width, values }: Columns): Bins {
  const codes = shared<Uint16Array>(Uint16Array, rows * width);
  const lows = shared<Float32Array>(Float32Array, width * BINS);
  const highs = shared<Float32Array>(Float32Array, width * BINS);
  for (let c = 0; c < width; c++) {
    const column = values.subarray(c * rows, (c + 1) * rows);
    const tops = highs.subarray(c * BINS, (c + 1) * BINS).fill(Infinity);
    fillEdges(column.toSorted(), lows.subarray(c * BINS), tops);
    for (let row = 0; row < rows; row++) {
      let bin = 0;
      for (let step = BINS >> 1; step > 0; step >>= 1) bin += step * +(tops[bin + step - 1] < column[row]);
      codes[c * rows + row] = bin;
    }
  }
  return { codes, lows, highs };
}

/** Gives each bin about as many of the rows that are left as the others, and never parts equal values. */
function fillEdges(sorted: Float32Array, lows: Float32Array, highs: Float32Array): void {
  let distinct = 1;
  for (let i = 1; i < sorted.length; i++) distinct += +(sorted[i] !== sorted[i - 1]);
  for (let bin = 0, from = 0; from < sorted.length; bin++) {
    let to = from + (distinct <= BINS ? 1 : Math.ceil((sorted.length - from) / (BINS - bin)));
    while (to < sorted.length && sorted[to] === sorted[to - 1]) to++;
    lows[bin] = sorted[from];
    highs[bin] = sorted[to - 1];
    from = to;
  }
}

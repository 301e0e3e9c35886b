// The siamese network: a whitening layer, and a small residual block on top of it. It is trained in
// TensorFlow.js but run here, since strides come one at a time and a call into it costs ten times this arithmetic.
import { dot } from './strides/dot.ts';
import type { Weights } from '../learn/network/weights.ts';
import { range } from '../learn/statistics/summary.ts';
import { toUnit } from './strides/align.ts';

/** Where a device is carried. A last layer tells it from the embedding. */
export const PLACEMENTS = ['trunk', 'leg', 'arm'] as const;
export type Placement = (typeof PLACEMENTS)[number];
export const ARM = PLACEMENTS.indexOf('arm');

/** Turns traits into an embedding of unit length. */
export type Embedder = (traits: Float32Array) => Float32Array;

/** One of the layers `whitening`, `dense0`, `output` and `placement`. */
export function layerOf(weights: Weights, name: string): (input: Float32Array) => Float32Array {
  const [{ shape, values }, bias] = [weights[`${name}.kernel`], weights[`${name}.bias`].values];
  const [inputs, units] = shape;
  // A unit's weights side by side, without the zeros at their end: the whitening kernel is a triangle.
  const rows = range(units).map((unit) => {
    const row = Float32Array.from(range(inputs), (input) => values[input * units + unit]);
    return row.subarray(0, row.findLastIndex((weight) => weight !== 0) + 1);
  });
  return (input) => {
    const sums = bias.slice();
    for (let unit = 0; unit < units; unit++) sums[unit] += dot(rows[unit], input);
    return sums;
  };
}

export function embedderOf(weights: Weights): Embedder {
  const [whitening, hidden, output] = ['whitening', 'dense0', 'output'].map((name) => layerOf(weights, name));
  return (traits) => {
    const white = whitening(traits);
    const correction = output(hidden(white).map((value) => Math.max(0, value)));
    for (let i = 0; i < white.length; i++) white[i] += correction[i];
    return toUnit(white);
  };
}

// The siamese network: a whitening layer, and a small residual block on top of it. It is trained in
// TensorFlow.js but run here, since strides come one at a time and a call into it costs ten times this arithmetic.
import type { Weights } from '../learn/network/weights.ts';
import { toUnit } from './strides/align.ts';

/** Where a device is carried. A last layer tells it from the embedding. */
export const PLACEMENTS = ['trunk', 'leg', 'arm'] as const;
export type Placement = (typeof PLACEMENTS)[number];
export const ARM = PLACEMENTS.indexOf('arm');

/** Turns traits into an embedding of unit length. */
export type Embedder = (traits: Float32Array) => Float32Array;

/** One of the layers `whitening`, `dense0`, `output` and `placement`. */
export function layerOf(weights: Weights, name: string): (input: Float32Array) => Float32Array {
  const [kernel, bias] = [weights[`${name}.kernel`].values, weights[`${name}.bias`].values];
  const units = bias.length;
  return (input) => {
    const sums = bias.slice();
    for (let i = 0; i < input.length; i++) {
      const value = input[i];
      if (value === 0) continue;
      for (let unit = 0, at = i * units; unit < units; unit++) sums[unit] += value * kernel[at + unit];
    }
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

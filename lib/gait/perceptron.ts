import type { Architecture } from '../learn/network/architecture.ts';
import type { Weights } from '../learn/network/weights.ts';

/**
 * Runs a network without convolutions on one input. Strides come one at a time, out of a stage's state, and
 * a call into TensorFlow.js costs ten times this arithmetic.
 */
export function perceptronOf(
  { hidden }: Architecture,
  weights: Weights,
): (input: Float32Array) => Float32Array {
  const layers = [...hidden.map((_, i) => `dense${i}`), 'output'].map((name) => ({
    kernel: weights[`${name}.kernel`].values,
    bias: weights[`${name}.bias`].values,
  }));
  return (input) =>
    layers.reduce((values, { kernel, bias }, layer) => {
      const sums = bias.slice();
      for (let i = 0; i < values.length; i++) {
        const value = values[i];
        // Skipping what is not positive is the ReLU.
        if (layer > 0 && value <= 0) continue;
        for (let unit = 0, at = i * sums.length; unit < sums.length; unit++)
          sums[unit] += value * kernel[at + unit];
      }
      return sums;
    }, input);
}

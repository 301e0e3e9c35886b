import { dot } from '../learn/minimise.ts';
import type { Architecture } from '../learn/network/architecture.ts';
import type { Weights } from '../learn/network/weights.ts';
import { softmax } from '../learn/statistics/summary.ts';
import { perceptronOf } from './perceptron.ts';
import { distinctionOf, populationOf } from './population.ts';
import { bestFit, contourOf, toUnit } from './strides/align.ts';
import { paceGap, withoutGyroscope, type Stride, type Wave } from './strides/stride.ts';
import { traitsOf } from './traits.ts';

/** Where a device is carried. The network's last outputs are their logits. */
export const PLACEMENTS = ['trunk', 'leg', 'arm'] as const;
export type Placement = (typeof PLACEMENTS)[number];

/** What one model makes of a stride. */
export interface Print {
  stride: Stride;
  embedding: Float32Array;
  /** The chance of each placement. */
  placements: Float32Array;
  contour: Wave;
  distinction: Wave;
}

/** Reads a stride, with or without its rotation. */
export type Reader = (stride: Stride, gyroscope: boolean) => Print;

export function readerOf(architecture: Architecture, weights: Weights): Reader {
  const network = perceptronOf(architecture, weights);
  const population = populationOf(weights);
  // A signature is compared again and again, and strides never change.
  const known = [new WeakMap<Stride, Print>(), new WeakMap<Stride, Print>()];
  return (given, gyroscope) => {
    let print = known[Number(gyroscope)].get(given);
    if (print) return print;
    const stride = given.gyroscope && !gyroscope ? withoutGyroscope(given) : given;
    const outputs = network(traitsOf(stride));
    const contour = contourOf(stride.wave);
    print = {
      stride,
      embedding: toUnit(outputs.slice(0, -PLACEMENTS.length)),
      placements: softmax(outputs.slice(-PLACEMENTS.length)),
      contour,
      distinction: distinctionOf({ contour, period: stride.period }, population[Number(gyroscope)]),
    };
    known[Number(gyroscope)].set(given, print);
    return print;
  };
}

/** The measures of likeness that are fused into one score. */
export function cuesOf(a: Print, b: Print): number[] {
  return [
    dot(a.embedding, b.embedding),
    bestFit(a.contour, b.contour).score,
    bestFit(a.distinction, b.distinction).score,
    Math.min(0.3, paceGap(a.stride, b.stride)),
  ];
}

import { dot } from './strides/dot.ts';
import type { Weights } from '../learn/network/weights.ts';
import { mean, softmax } from '../learn/statistics/summary.ts';
import { cohortOf } from './cohort.ts';
import { embedderOf, layerOf } from './embedding.ts';
import { bestFit, contourOf } from './strides/align.ts';
import { accelerationOf, paceGap, type Stride, type Wave } from './strides/stride.ts';
import { traitsOf } from './traits.ts';

/** What one model makes of a stride. */
export interface Print {
  stride: Stride;
  embedding: Float32Array;
  contour: Wave;
  /** How like the cohort's nearest it is, by each of the two. A common stride is like anybody's. */
  commonEmbedding: number;
  commonContour: number;
  /** The chance of each placement. */
  placements: Float32Array;
}

/** Reads a stride, with or without its rotation. */
export type Reader = (stride: Stride, gyroscope: boolean) => Print;

/** Each has a network of its own, whose weights' names start so. */
export const VIEWS = ['acceleration/', 'motion/'];

/** Only prototypes of about this pace, and of these only the nearest by embedding, have their contours fitted. */
const PACE_REACH = 0.45;
const FITTED = 12;
const NEIGHBOURS = 4;

const highest = (values: number[]) => mean(values.toSorted((a, b) => b - a).slice(0, NEIGHBOURS));

export function readerOf(weights: Weights): Reader {
  const views: Array<(stride: Stride) => Print> = [];
  return (stride, gyroscope) => (views[Number(gyroscope)] ??= viewOf(weights, gyroscope))(stride);
}

function viewOf(weights: Weights, gyroscope: boolean): (stride: Stride) => Print {
  const prefix = VIEWS[Number(gyroscope)];
  const own = Object.entries(weights).filter(([name]) => name.startsWith(prefix));
  const network = Object.fromEntries(own.map(([name, weight]) => [name.slice(prefix.length), weight]));
  const [embed, place] = [embedderOf(network), layerOf(network, 'placement')];
  const shapesOf = (wave: Wave) => ({
    embedding: embed(traitsOf(wave, gyroscope)),
    contour: contourOf(gyroscope ? wave : accelerationOf(wave)),
  });
  const cohort = cohortOf(weights).map((prototype) => ({ ...prototype, ...shapesOf(prototype.wave) }));

  function read(stride: Stride): Print {
    const { embedding, contour } = shapesOf(stride.wave);
    const paced = cohort.filter((prototype) => paceGap(prototype, stride) < PACE_REACH);
    const nearest = (paced.length < FITTED ? cohort : paced)
      .map((prototype) => ({ prototype, cosine: dot(embedding, prototype.embedding) }))
      .toSorted((a, b) => b.cosine - a.cosine)
      .slice(0, FITTED);
    const fits = nearest.map(({ prototype }) => bestFit(contour, prototype.contour).score);
    return {
      stride,
      embedding,
      contour,
      commonEmbedding: highest(nearest.map(({ cosine }) => cosine)),
      commonContour: highest(fits),
      placements: softmax(place(embedding)),
    };
  }

  // A signature is compared again and again, and strides never change.
  const known = new WeakMap<Stride, Print>();
  return (stride) => known.get(stride) ?? known.set(stride, read(stride)).get(stride)!;
}

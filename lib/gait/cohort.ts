import type { Weights } from '../learn/network/weights.ts';
import type { Wave } from './strides/stride.ts';

/** Where a device is carried. */
export const PLACEMENTS = ['trunk', 'leg', 'arm'] as const;
export type Placement = (typeof PLACEMENTS)[number];

/** A common way to move: the strides of several people, blended. The cohort of them ships with the model. */
export interface Prototype {
  wave: Wave;
  period: number;
  placement: Placement;
}

export function cohortWeights(cohort: Prototype[]): Weights {
  const values = Float32Array.from(
    cohort.flatMap(({ period, placement, wave }) => [period, PLACEMENTS.indexOf(placement), ...wave]),
  );
  return { cohort: { shape: [cohort.length, values.length / cohort.length], values } };
}

export function cohortOf({ cohort: { shape, values } }: Weights): Prototype[] {
  const [length, width] = shape;
  return Array.from({ length }, (_, i) => {
    const row = values.subarray(i * width, (i + 1) * width);
    return { period: row[0], placement: PLACEMENTS[row[1]], wave: row.subarray(2) };
  });
}

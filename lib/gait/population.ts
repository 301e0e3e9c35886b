import type { Weights } from '../learn/network/weights.ts';
import { addWave, bestFit, contourOf, posed, toUnit } from './strides/align.ts';
import { accelerationOf, emptyWave, paceGap, type Wave } from './strides/stride.ts';

/** A common way to move: the contours of several people, blended. */
export interface Prototype {
  contour: Wave;
  period: number;
}

/** Prototypes further off in pace are not tried. */
export const PACE_REACH = 0.3;
const NEIGHBOURS = 4;
const ROUGH_HARMONICS = 6;
/** Taking all of it away would leave a very common stride with nothing but noise. */
const SHARE_REMOVED = 0.95;

/**
 * What sets a stride apart: its contour, less that of the people who move most like it. Most of a stride
 * comes from the pace and the placement, and it is this step that takes both out.
 */
export function distinctionOf(own: Prototype, population: Prototype[]): Wave {
  const nearest = population
    .filter((prototype) => paceGap(own, prototype) < PACE_REACH)
    .map(({ contour }) => ({ contour, fit: bestFit(own.contour, contour, ROUGH_HARMONICS) }))
    .toSorted((a, b) => b.fit.score - a.fit.score)
    .slice(0, NEIGHBOURS);
  const common = emptyWave();
  for (const { contour, fit } of nearest) addWave(common, posed(contour, fit), 1 / nearest.length);
  return toUnit(addWave(own.contour.slice(), common, -SHARE_REMOVED));
}

/** The prototypes as they are stored beside the network's weights. */
export function weightsOf(prototypes: Array<{ wave: Wave; period: number }>): Weights {
  const { length } = prototypes;
  const waves = Float32Array.from(prototypes.flatMap(({ wave }) => [...wave]));
  return {
    'population.waves': { shape: [length, waves.length / length], values: waves },
    'population.periods': { shape: [length], values: Float32Array.from(prototypes, ({ period }) => period) },
  };
}

/** The stored prototypes, without rotation and with it. */
export function populationOf(weights: Weights): Prototype[][] {
  const { shape, values } = weights['population.waves'];
  return [accelerationOf, (wave: Wave) => wave].map((seen) =>
    Array.from(weights['population.periods'].values, (period, i) => ({
      contour: contourOf(seen(values.subarray(i * shape[1], (i + 1) * shape[1]))),
      period,
    })),
  );
}

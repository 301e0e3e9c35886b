import { fitLogistic } from '../../learn/learners/linear.ts';
import { groupBy } from '../../learn/statistics/summary.ts';
import type { Random } from '../../random.ts';
import type { Fusion } from '../model.ts';
import { cuesOf, type Reader } from '../print.ts';
import { groupsOf } from '../strides/groups.ts';
import type { Walk } from './corpus.ts';

/** A signature against a segment, by a network that has seen neither. */
export interface Pair {
  same: boolean;
  /** Without a gyroscope, and with one. */
  cues: number[][];
}

export function pairsOf(walks: Walk[], read: Reader, random: Random): Pair[] {
  const level = walks.flatMap((walk) => {
    const segments = walk.segments.filter(({ stairs }) => !stairs);
    return segments.length >= 6 ? [{ ...walk, segments }] : [];
  });
  const kinds = groupBy(level, ({ set, site, segments }) => `${set} ${site} ${segments[0].stride.gait}`);
  return [...kinds.values()].flatMap((kind) =>
    kind.flatMap((enrolled) => {
      const [{ stride }] = groupsOf(enrolled.segments.slice(0, 4));
      const alone = kind.filter(({ person }) => person === enrolled.person).length === 1;
      return kind
        .filter((walk) => walk !== enrolled || alone)
        .flatMap((walk) =>
          random
            .shuffle(walk.segments.filter(({ start }) => walk !== enrolled || start > walk.segments[4].end))
            .slice(0, 4)
            .map((probe) => ({
              same: walk.person === enrolled.person,
              cues: [false, true].map((gyroscope) =>
                cuesOf(read(probe.stride, gyroscope), read(stride, gyroscope)),
              ),
            })),
        );
    }),
  );
}

export function fitFusion(pairs: Pair[], gyroscope: boolean): Fusion {
  const inputs = pairs.map(({ cues }) => cues[Number(gyroscope)]);
  const targets = pairs.map(({ same }) => Number(same));
  const { weights, intercepts } = fitLogistic(
    { inputs, targets, classes: 2 },
    { balanced: true, penalty: 10 },
  );
  return {
    weights: weights[1].map((weight, i) => weight - weights[0][i]),
    intercept: intercepts[1] - intercepts[0],
  };
}

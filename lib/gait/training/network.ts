import * as tf from '@tensorflow/tfjs-core';
import { initialWeights, type Architecture } from '../../learn/network/architecture.ts';
import { forward } from '../../learn/network/network.ts';
import { trainNetwork } from '../../learn/network/train.ts';
import type { Weights } from '../../learn/network/weights.ts';
import { groupBy, range } from '../../learn/statistics/summary.ts';
import { Random } from '../../random.ts';
import { PLACEMENTS } from '../print.ts';
import { TRAITS, traitsOf } from '../traits.ts';
import { varied } from './augment.ts';
import type { Walk } from './corpus.ts';
import { contrastiveLoss, crossEntropy, marginLoss, unit, type Loss } from './losses.ts';

const EMBEDDING = 64;
const PAIRS_A_BATCH = 64;

export const ARCHITECTURE: Architecture = {
  rows: 0,
  channels: 0,
  extras: TRAITS,
  convolutions: [],
  hidden: [192],
  outputs: EMBEDDING + PLACEMENTS.length,
};

export interface Recipe {
  seed: number;
  steps: number;
  loss: Loss;
}

/** Trains the siamese network. A class is one person's walk, or run, at one placement. */
export async function fitNetwork(
  walks: Walk[],
  { seed, steps, loss }: Recipe,
  onStep: (done: number) => void,
): Promise<Weights> {
  const examples = walks.flatMap(({ person, placement, segments }) =>
    segments.filter(({ stairs }) => !stairs).map(({ stride }) => ({ person, placement, stride })),
  );
  const classes = [
    ...groupBy(examples, ({ person, placement, stride }) => `${person} ${placement} ${stride.gait}`).values(),
  ];
  const start = new Random(seed);
  const values = Float32Array.from({ length: classes.length * EMBEDDING }, () => start.normal(0, 0.1));

  const { centres: _centres, ...weights } = await trainNetwork({
    weights: {
      ...initialWeights(ARCHITECTURE, start),
      centres: { shape: [classes.length, EMBEDDING], values },
    },
    steps,
    seed,
    onStep,
    learningRate: 0.004,
    weightDecay: 0.3,
    loss(tensors, random) {
      const targets = range(PAIRS_A_BATCH)
        .map(() => random.below(classes.length))
        .flatMap((target) => [target, target]);
      const batch = targets.map((target) => random.pick(classes[target]));
      const inputs = batch.map(({ stride }) => traitsOf(varied(stride, random)));
      const outputs = forward(ARCHITECTURE, tensors, inputs, { rate: 0.1, random });
      const [raw, logits] = tf.split<tf.Tensor2D>(outputs, [EMBEDDING, PLACEMENTS.length], 1);
      return tf.add(
        loss === 'margin'
          ? marginLoss(unit(raw), tensors.centres, targets)
          : contrastiveLoss(unit(raw), targets),
        crossEntropy(
          logits,
          batch.map(({ placement }) => PLACEMENTS.indexOf(placement)),
        ),
      );
    },
  });
  return weights;
}

import * as tf from '@tensorflow/tfjs-core';
import { initialWeights, type Architecture } from '../../learn/network/architecture.ts';
import { forward } from '../../learn/network/network.ts';
import { trainNetwork, type Training } from '../../learn/network/train.ts';
import type { Weights } from '../../learn/network/weights.ts';
import { Random } from '../../random.ts';
import type { Trial } from '../../recordings/datasets/index.ts';
import { Refusal } from '../../refusal.ts';
import { INPUTS } from '../input.ts';
import { ACTIVITY_PROFILES, type ActivityProfile } from '../profiles.ts';
import { stretchDrawer } from './corpus.ts';
import { layersOf, RECIPES, type Settings } from './recipes.ts';

const BATCH = 128;
/** The share of labels that are taken to be wrong, such as a pause in a walk. It bounds what one can cost. */
const MISLABELLED = 0.02;
/** Keeps every label possible, so that no single window can overrule all its neighbours. */
const HUMILITY = 0.01;

export function architectureOf(profile: ActivityProfile, settings: Settings): Architecture {
  const outputs = ACTIVITY_PROFILES[profile].labels.length;
  return { ...INPUTS[RECIPES[profile].input].shape, ...layersOf(settings), outputs };
}

/** Draws batches of windows that are cut and changed anew. `credit` is what each label earns for each of them. */
export function batchDrawer(profile: ActivityProfile, trials: Trial[]) {
  const recipe = RECIPES[profile];
  const { labels } = ACTIVITY_PROFILES[profile];
  const drawStretch = stretchDrawer(profile, trials);
  return (random: Random) => {
    const inputs: Float32Array[] = [];
    const credit = new Float32Array(BATCH * labels.length).fill(MISLABELLED / labels.length);
    for (let tries = 0; inputs.length < BATCH; tries++) {
      if (tries > 100 * BATCH)
        throw new Refusal('These recordings are too short or too broken to cut windows from.');
      const example = recipe.example(drawStretch(random), random);
      if (!example) continue;
      for (const label of example.labels) credit[inputs.length * labels.length + labels.indexOf(label)] = 1;
      inputs.push(INPUTS[recipe.input].of(example.window));
    }
    return { inputs, credit };
  };
}

export function fitNetwork(
  profile: ActivityProfile,
  trials: Trial[],
  settings: Settings,
  run: Pick<Training, 'seed' | 'checkpoint' | 'onStep'>,
): Promise<Weights> {
  const architecture = architectureOf(profile, settings);
  const drawBatch = batchDrawer(profile, trials);
  return trainNetwork({
    ...run,
    ...settings,
    weights: initialWeights(architecture, new Random(run.seed)),
    loss(tensors, random) {
      const { inputs, credit } = drawBatch(random);
      const logs = tf.logSoftmax(forward(architecture, tensors, inputs, { rate: settings.dropout, random }));
      const earned = tf.sum(tf.mul(tf.exp(logs), tf.tensor2d(credit, logs.shape)), 1);
      return tf.neg(tf.add<tf.Scalar>(tf.mean(tf.log(earned)), tf.mul(tf.mean(logs), HUMILITY)));
    },
  });
}

import { z } from 'zod';
import type { Architecture } from '../../learn/network/architecture.ts';
import type { Signal } from '../../models/model.ts';
import type { Random } from '../../random.ts';
import { INPUTS, type InputName } from '../input.ts';
import { ACTIVITY_PROFILES, type ActivityProfile } from '../profiles.ts';
import { vectorOf } from '../vectors.ts';
import * as change from './augment.ts';
import { logUniform } from './augment.ts';
import { windowIn, type Stretch } from './corpus.ts';

/** What `--tune` may change. */
export const settingsSchema = z.object({
  steps: z.int().positive(),
  learningRate: z.number(),
  weightDecay: z.number(),
  dropout: z.number(),
  /** The filters of the first convolution; the later ones have up to twice as many. */
  width: z.int().positive(),
});

export type Settings = z.infer<typeof settingsSchema>;

interface Drawn {
  window: Signal;
  labels: string[];
}

export interface Recipe {
  input: InputName;
  settings: Settings;
  /** A training window from the stretch, changed as the field would change it. */
  draw(stretch: Stretch, random: Random): Drawn | undefined;
}

export function architectureOf(profile: ActivityProfile, { width }: Settings): Architecture {
  return {
    ...INPUTS[RECIPES[profile].input].shape,
    convolutions: [
      { filters: width, kernel: 6, stride: 2 },
      { filters: 1.5 * width, kernel: 5, stride: 2 },
      { filters: 2 * width, kernel: 5, stride: 2 },
      { filters: 2 * width, kernel: 3, stride: 1 },
    ],
    hidden: [3 * width],
    outputs: ACTIVITY_PROFILES[profile].labels.length,
  };
}

type Range = [low: number, high: number];

/** How far people's pace and vigour reach beyond those of the young adults who were recorded. */
const REACH: Record<string, { pace: Range; gain: Range }> = {
  walking: { pace: [0.65, 1.25], gain: [0.6, 1.45] },
  upstairs: { pace: [0.8, 1.2], gain: [0.75, 1.3] },
  downstairs: { pace: [0.8, 1.2], gain: [0.75, 1.3] },
  running: { pace: [0.82, 1.15], gain: [0.55, 1.35] },
  cycling: { pace: [0.7, 1.4], gain: [0.7, 1.3] },
  rowing: { pace: [0.8, 1.25], gain: [0.8, 1.3] },
  still: { pace: [0.8, 1.25], gain: [0.6, 1.3] },
  other: { pace: [0.55, 1.4], gain: [0.5, 1.8] },
};

const GESTURE_SHARE = 0.04;

function drawForPhone(stretch: Stretch, random: Random): Drawn | undefined {
  const invented = random.chance(GESTURE_SHARE);
  const labels = invented ? ['other'] : stretch.labels;
  const reach = REACH[labels[0]];
  // Half of the windows stay close to what was recorded.
  const daring = random.chance(0.5) ? 1 : 0.35;
  const pace = logUniform(random, ...reach.pace) ** daring;
  const window = invented ? change.gesture(random) : windowIn(stretch, pace, random);
  if (!window) return undefined;

  const { waveform } = window;
  const gain = pace * logUniform(random, ...reach.gain) ** daring;
  if (random.chance(0.5)) change.mirror(waveform, 0);
  if (random.chance(0.5 * daring))
    change.displace(
      waveform,
      vectorOf(() => random.normal(0, 0.05)),
    );
  // Gravity is taken out while both sensors still agree on how the device turned.
  if (random.chance(0.08)) change.removeGravity(waveform);
  change.reshape(waveform, [gain, pace * logUniform(random, 0.55, 1.5) ** daring], 0.2 * daring, random);
  if (random.chance(0.5 * daring))
    change.cushion(waveform, logUniform(random, 4, 14), random.between(0.3, 0.9));
  sense(window, random, 0.25);
  return { window, labels };
}

function drawForWaist(stretch: Stretch, random: Random): Drawn | undefined {
  const pace = logUniform(random, 0.82, 1.2);
  const window = windowIn(stretch, pace, random);
  if (!window) return undefined;
  change.reshape(
    window.waveform,
    [logUniform(random, 0.85, 1.2), pace * logUniform(random, 0.8, 1.25)],
    0.08,
    random,
  );
  change.tilt(window.waveform, 0.1, random);
  sense(window, random, 0.08);
  return { window, labels: stretch.labels };
}

/** Some devices are noisy, slow, or without a gyroscope. Fast ones reach the grid as smooth copies of these. */
function sense(window: Signal, random: Random, share: number): void {
  if (random.chance(share)) change.addNoise(window.waveform, logUniform(random, 0.02, 0.3), random);
  if (random.chance(share)) change.sampleAt(window.waveform, logUniform(random, 15, 35), random);
  if (random.chance(share)) change.dropGyroscope(window);
}

export const RECIPES: Record<ActivityProfile, Recipe> = {
  phone: {
    input: 'body-frame',
    settings: { steps: 10_000, learningRate: 0.004, weightDecay: 0.05, dropout: 0.1, width: 32 },
    draw: drawForPhone,
  },
  waist: {
    input: 'device-frame',
    settings: { steps: 3000, learningRate: 0.004, weightDecay: 0.05, dropout: 0.1, width: 32 },
    draw: drawForWaist,
  },
};

import { createHash } from 'node:crypto';
import { cachePath } from '../../cache.ts';
import type { Weights } from '../../learn/network/weights.ts';
import { argmax, mean, range, sum } from '../../learn/statistics/summary.ts';
import type { Model } from '../../models/model.ts';
import { evidenceOf, hindsight, LATER_WINDOWS, nextBelief, type Smoothing } from '../../models/smoothing.ts';
import { progressOf } from '../../progress.ts';
import { Random } from '../../random.ts';
import { FOLDS, readTrials, SET_NAMES, setsIn, type Trial } from '../../recordings/datasets/index.ts';
import { Refusal } from '../../refusal.ts';
import { cutWindows } from '../../signal/windows.ts';
import { activityModel, type Design } from '../model.ts';
import { ACTIVITY_PROFILES, type ActivityProfile } from '../profiles.ts';
import { architectureOf, batchDrawer, fitNetwork } from './fit.ts';
import { smoothingOf } from './habits.ts';
import { RECIPES, type Settings } from './recipes.ts';
import { readsSet, truthOf } from './sources.ts';

export interface StudyOptions {
  profile: ActivityProfile;
  seed: number;
  steps?: number;
  /** Sets that are not trained on. */
  without?: string[];
}

/** What is trained, on whom. It holds no test person. */
export interface Study {
  profile: ActivityProfile;
  seed: number;
  settings: Settings;
  trials: Trial[];
}

/** Every trial in the data folder that has labels of the profile. */
export function trialsFor(data: string, profile: ActivityProfile): Trial[] {
  const sets = setsIn(data).filter((set) => readsSet(profile, set));
  if (sets.length > 0) return sets.flatMap((set) => [...readTrials(data, set)]);
  const wanted = SET_NAMES.filter((set) => readsSet(profile, set)).join(', ');
  throw new Refusal(
    `${data} is not a folder with any of these sets in it: ${wanted}. Name the folder that holds them.`,
  );
}

export function studyOf(all: Trial[], { profile, seed, steps, without = [] }: StudyOptions): Study {
  const unknown = without.find((name) => !SET_NAMES.some((set) => set === name));
  if (unknown) throw new Refusal(`There is no set named "${unknown}". The sets are ${SET_NAMES.join(', ')}.`);
  const trials = all.filter(({ set, test }) => !test && !without.includes(set));
  if (new Set(trials.map(({ fold }) => fold)).size < FOLDS) {
    throw new Refusal(
      `Training "${profile}" needs at least ${FOLDS} people who are neither test people nor left out.`,
    );
  }
  const { settings } = RECIPES[profile];
  return { profile, seed, trials, settings: { ...settings, steps: steps ?? settings.steps } };
}

export function designOf({ profile, settings }: Study, sharpness: number): Omit<Design, 'id'> {
  return {
    profile: ACTIVITY_PROFILES[profile],
    input: RECIPES[profile].input,
    architecture: architectureOf(profile, settings),
    smoothing: { ...smoothingOf(profile), sharpness },
  };
}

export const modelFrom = (study: Study, weights: Weights, sharpness = 1): Model =>
  activityModel({ id: `${study.profile}-trial`, ...designOf(study, sharpness) }, async () => weights);

/** Trains on all people but those of one fold. A run that was broken off goes on, and a finished one is reused. */
export function fit(study: Study, job: string, heldOut?: number): Promise<Weights> {
  const { profile, settings, seed } = study;
  const trials = study.trials.filter(({ fold }) => fold !== heldOut);
  // A batch stands for the code that makes the examples.
  const fingerprint = createHash('sha256')
    .update(JSON.stringify([settings, seed, architectureOf(profile, settings)]))
    .update(JSON.stringify(trials.map(({ person, recording, spans }) => [person, recording, spans])));
  for (const input of batchDrawer(profile, trials)(new Random(seed)).inputs) fingerprint.update(input);
  const checkpoint = cachePath(`training/${profile}-${fingerprint.digest('hex').slice(0, 16)}`);
  const progress = progressOf(job);
  return fitNetwork(profile, trials, settings, {
    seed,
    checkpoint,
    onStep: (done) => progress(done / settings.steps),
  });
}

export interface Validation {
  weights: Weights;
  people: number;
  /** The share of their windows that are right after smoothing. */
  accuracy: number;
  /** The one that fits their windows best. */
  sharpness: number;
}

/** Trains without the people of a fold, and tries the result on them. */
export async function validate(study: Study, job: string, fold: number): Promise<Validation> {
  const weights = await fit(study, job, fold);
  const model = modelFrom(study, weights);
  const predict = await model.loadPredictor();
  const trials = study.trials.filter((trial) => trial.fold === fold);
  const answers = trials.flatMap((trial) => {
    const windows = [...cutWindows(model.profile, trial.tracks)];
    return smoothed(model.smoothing!, predict(windows.map((window) => model.features(window)))).flatMap(
      (chances, i) => {
        const truth = truthOf(study.profile, trial, windows[i]);
        return truth
          ? [{ chances, right: truth.labels.includes(model.profile.labels[argmax(chances)]) }]
          : [];
      },
    );
  });

  const brierScore = (power: number) =>
    mean(
      answers.map(({ chances, right }) => {
        const powers = chances.map((chance) => chance ** power);
        return (Math.max(...powers) / sum(powers) - Number(right)) ** 2;
      }),
    );
  const powers = range(24).map((i) => (i + 4) / 20);
  return {
    weights,
    people: new Set(trials.map(({ person }) => person)).size,
    accuracy: mean(answers.map(({ right }) => Number(right))),
    sharpness: powers[argmax(powers.map((power) => -brierScore(power)))],
  };
}

function smoothed(smoothing: Smoothing, probabilities: Float32Array[]): number[][] {
  const evidence = probabilities.map((each) => evidenceOf(smoothing, each));
  let belief: number[] | undefined;
  return evidence.map((own, i) => {
    belief = nextBelief(smoothing, belief, own);
    return hindsight(smoothing, belief, evidence.slice(i + 1, i + 1 + LATER_WINDOWS));
  });
}

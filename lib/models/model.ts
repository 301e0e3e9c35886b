import type { Window } from '../../schemas/records.ts';
import type { Profile } from './profile.ts';
import type { Smoothing } from './smoothing.ts';

export type Signal = Pick<Window, 'waveform' | 'missing'>;

/** What the feature stage needs of a model. Reading it loads no weights. */
export interface Model {
  /** Names these very weights in every result, as `phone-3fa2b1c4`. */
  id: string;
  profile: Profile;
  /** What the predictor reads of a window. */
  features(window: Signal): Float32Array;
  /** Without it, each window is labelled by itself, and at once. */
  smoothing?: Smoothing;
  loadPredictor(): Promise<Predictor>;
}

/** For each input, the calibrated probability of each of the profile's labels. */
export type Predictor = (inputs: Float32Array[]) => Float32Array[];

/** The model that serves each profile, by the profile's name. */
export type Models = ReadonlyMap<string, Model>;

export function modelOf(models: Models, profile: string): Model {
  const model = models.get(profile);
  if (!model) throw new Error(`No model serves the profile "${profile}".`);
  return model;
}

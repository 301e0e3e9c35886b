import type { Activity } from '../../../schemas/records.ts';
import type { Model } from '../../models/model.ts';
import type { Chunk } from '../../recordings/recording.ts';

/** Runs a recording through the stages that serve users, and tells of each window's label. */
export type Labeller = (
  model: Model,
  chunks: Iterable<Chunk> | AsyncIterable<Chunk>,
  listen: (activity: Activity) => void,
) => Promise<void>;

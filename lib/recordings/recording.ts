import type { Series } from '../../schemas/records.ts';

/**
 * A few seconds of a recording, in SI units and Android's axes, with times in milliseconds: one series for
 * each sensor that has readings in them. A recording is read as a stream of these, in time order.
 */
export type Chunk = Series[];

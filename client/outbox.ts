import type { Batch } from './send.ts';

/** Where batches wait until the server has them. Implement it on disk to keep them across restarts. */
export interface Outbox {
  add(batch: Batch): Promise<void>;
  /** The first batches, in the order in which they were added. */
  oldest(count: number): Promise<Batch[]>;
  /** Removes that many of the first. */
  remove(count: number): Promise<void>;
}

/** Holds six hours of one-second batches, and refuses more. */
export function memoryOutbox(most = 6 * 3600): Outbox {
  const batches: Batch[] = [];
  return {
    async add(batch) {
      if (batches.length >= most) throw new Error('The outbox is full, so these readings are lost.');
      batches.push(batch);
    },
    oldest: async (count) => batches.slice(0, count),
    remove: async (count) => void batches.splice(0, count),
  };
}

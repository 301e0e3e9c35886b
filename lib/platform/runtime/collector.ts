import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // V8 takes the records of a batch for long-lived, and would then need a full collection each second to free them.
  '--no-allocation-site-pretenuring',
  // On a machine with much memory, V8 would let the heap grow to four times what is in use before it collects.
  '--heap-growing-percent=50',
  // Helper threads would shorten pauses that are short already, for more work in all.
  '--no-parallel-scavenge',
  '--no-concurrent-array-buffer-sweeping',
];

export const tuneCollector = (): void => FLAGS.forEach((flag) => setFlagsFromString(flag));

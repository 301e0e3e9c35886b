import type { Term } from '../../../../lib/platform/runtime/disk/disk.ts';
import type { Trace } from '../../../../schemas/records.ts';
import { FIRST_TERM, type TraceIndex } from '../../match/trace-index.ts';
import { curvesOf } from '../../trace/format.ts';
import {
  differingBits,
  landmarksToKeep,
  landmarksToSeek,
  LEAST_KEPT,
  LEAST_SOUGHT,
  type Landmark,
} from './landmarks.ts';

/** A landmark that two traces share, by its place in each. */
export interface Hit {
  own: number;
  other: number;
  /** In how many bits their notes differ. */
  apart: number;
}

/** A small index gives few chance hits, so it can be searched for keys and notes that noise has changed more. */
export const SMALL = 1000;
/**
 * Chance hits grow with the index, and with the variants of each key that are sought. So the product of the traces
 * in the index, the hops of the sought one and those variants stays below this.
 */
const MOST_CHANCES = 2e8;

/** Nearly every trace with a single hit has it by chance, so only `mostLone` are read: those with the closest notes. */
function searchFor(hops: number, traces: number) {
  if (traces < SMALL) return { shakyBits: 8, noteBits: 11, leastPeak: LEAST_SOUGHT, mostLone: Infinity };
  const affordable = Math.floor(Math.log2(MOST_CHANCES / traces / hops));
  if (affordable >= 5) return { shakyBits: 5, noteBits: 8, leastPeak: LEAST_SOUGHT, mostLone: 32 };
  return { shakyBits: affordable, noteBits: 8, leastPeak: LEAST_KEPT, mostLone: 8 };
}

/** A term's note holds the landmark's note, times this, and its place. */
const PLACES = 1024;

export const landmarkTerms = (trace: Trace): Term[] =>
  landmarksToKeep(curvesOf(trace)).map(({ key, note, place }) => [
    FIRST_TERM.landmark + key,
    note * PLACES + Math.round(place),
  ]);

/** The traces, of any time, that share a landmark with this one. */
export function hitsOf(trace: Trace, index: TraceIndex): Array<[Trace, Hit[]]> {
  if (index.size === 0) return [];
  const curves = curvesOf(trace);
  const { shakyBits, noteBits, leastPeak, mostLone } = searchFor(curves.pace.length, index.size);
  const sought = new Map<number, Landmark[]>();
  for (const landmark of landmarksToSeek(curves, leastPeak, shakyBits)) {
    // Every choice of the shaky bits is flipped in turn, and last of all none.
    for (let flips = landmark.shaky; flips >= 0; flips = flips ? (flips - 1) & landmark.shaky : -1) {
      const term = FIRST_TERM.landmark + (landmark.key ^ flips);
      if (index.mayHold(term)) sought.set(term, [...(sought.get(term) ?? []), landmark]);
    }
  }
  const hits = new Map<number, Hit[]>();
  for (const [term, id, packed] of index.find([...sought.keys()])) {
    for (const { note, place } of sought.get(term)!) {
      const apart = differingBits(Math.floor(packed / PLACES), note);
      if (apart > noteBits) continue;
      hits.set(id, [...(hits.get(id) ?? []), { own: Math.round(place), other: packed % PLACES, apart }]);
    }
  }
  const lone = [...hits]
    .filter(([, own]) => own.length === 1)
    .toSorted(([, [a]], [, [b]]) => a.apart - b.apart);
  for (const [id] of lone.slice(mostLone)) hits.delete(id);
  return Array.from(hits, ([id, own]) => [index.at(id), own]);
}

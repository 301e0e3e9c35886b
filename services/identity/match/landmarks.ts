// Hashes of a few seconds around each marked change in force. No cut, turn, scale or speed moves them.
import { peakOffset } from '../../../lib/signal/peak.ts';
import { FORCE_MS, FORCES, meanPace, strideMsOfPace, type Curves } from '../trace/format.ts';
import { valueAt } from './likeness.ts';

export interface Landmark {
  /** In samples of force. */
  place: number;
  /** Whether the force is up or down at each of 32 points. */
  key: number;
  /** Whether it is strong or weak there, which tells a true hit from a chance one. */
  note: number;
  /** The bits of the key that noise would flip first, and how far the others are from that. */
  shaky: number[];
  firmness: number;
}

const BITS = 32;
const POINTS_A_STRIDE = 6.5;
const STRONG = 46;
/** A landmark is the extreme of this many samples to each side. */
const REACH = 5;
const SHAKY_BITS = 4;
/** One landmark is kept for every so many samples. A search tries them all. */
const KEEP_EVERY = 48;
/** Notes of the same moment differ in fewer bits than this. */
const NOTE_SLACK = 11;

const sizes = new Float64Array(BITS);

export function landmarksOf({ force, pace }: Curves): Landmark[] {
  const landmarks: Landmark[] = [];
  for (let at = REACH; at < force.length - REACH; at++) {
    if (!isExtreme(force, at)) continue;
    const place = at + (peakOffset(force[at - 1], force[at], force[at + 1]) || 0);
    const hop = Math.floor(at / FORCES);
    const spacing = strideMsOfPace(meanPace(pace, hop - 2, hop + 3)) / POINTS_A_STRIDE / FORCE_MS;
    const landmark = describe(force, place, spacing);
    if (landmark) landmarks.push(landmark);
  }
  return landmarks;
}

function isExtreme(force: Int8Array, at: number): boolean {
  const size = Math.abs(force[at]);
  for (let by = 1; by <= REACH; by++) {
    if (Math.abs(force[at - by]) >= size || Math.abs(force[at + by]) > size) return false;
  }
  return true;
}

function describe(force: Int8Array, place: number, spacing: number): Landmark | undefined {
  let [key, note] = [0, 0];
  for (let bit = 0; bit < BITS; bit++) {
    const value = valueAt(force, place + (bit - BITS / 2) * spacing);
    if (Number.isNaN(value)) return undefined;
    sizes[bit] = Math.abs(value);
    if (value > 0) key |= 1 << bit;
    if (sizes[bit] > STRONG) note |= 1 << bit;
  }
  const shaky: number[] = [];
  let firmness = 0;
  for (let rank = 0; rank < 2 * SHAKY_BITS; rank++) {
    let weakest = 0;
    for (let bit = 1; bit < BITS; bit++) if (sizes[bit] < sizes[weakest]) weakest = bit;
    if (rank < SHAKY_BITS) shaky.push(1 << weakest);
    firmness += sizes[weakest];
    sizes[weakest] = Infinity;
  }
  return { place, key, note, shaky, firmness };
}

/** The firmest landmark of every few seconds. */
export function worthKeeping(landmarks: Landmark[]): Landmark[] {
  const kept = new Map<number, Landmark>();
  for (const landmark of landmarks) {
    const part = Math.floor(landmark.place / KEEP_EVERY);
    if (landmark.firmness > (kept.get(part)?.firmness ?? -1)) kept.set(part, landmark);
  }
  return [...kept.values()];
}

/** The landmark's key with every choice of its shaky bits flipped. */
export function keysNear({ key, shaky }: Landmark): number[] {
  const keys = [key];
  for (const bit of shaky) for (let i = keys.length - 1; i >= 0; i--) keys.push(keys[i] ^ bit);
  return keys;
}

export function notesAgree(a: number, b: number): boolean {
  let differing = 0;
  for (let bits = a ^ b; bits !== 0; bits &= bits - 1) differing++;
  return differing < NOTE_SLACK;
}

// Hashes of the seconds around each marked change from stride to stride. No cut, turn, scale or speed moves them.
import { peakOffset } from '../../../lib/signal/peak.ts';
import { FORCE_MS, FORCES, meanPace, strideMsOfPace, TIMINGS, type Curves } from '../trace/format.ts';
import { valueAt } from './likeness.ts';

export interface Landmark {
  /** In samples of force. */
  place: number;
  /** Whether the curve is up or down at each of some points around it. */
  key: number;
  /** Whether it is strong or weak there, which tells a true hit from a chance one. */
  note: number;
  /** The bits of the key that noise would flip first, and how far the weakest few are from that. */
  shaky: number;
  firmness: number;
}

const BITS = 29;
/** Timing withstands noise best. Force serves on stairs, and in short copies. */
const FAMILIES = [
  { curve: 'force', perHop: FORCES, pointsAStride: 5.5, salt: 0 },
  { curve: 'timing', perHop: TIMINGS, pointsAStride: 2.3, salt: 1 << BITS },
] as const;
type Family = (typeof FAMILIES)[number];

const STRONG = 46;
/** Peaks this high are searched for. Only higher ones are kept, since noise may lower them in a copy. */
const [LEAST_SOUGHT, LEAST_KEPT] = [45, 70];
const SHAKY_BITS = 5;
/** Each family keeps one landmark for so many hops. */
const KEEP_HOPS = 2;
/** Notes of the same moment differ in fewer bits than this. */
const NOTE_SLACK = 10;

const sizes = new Float64Array(BITS);

export const landmarksToSeek = (curves: Curves): Landmark[] =>
  FAMILIES.flatMap((family) => landmarksOf(curves, family, LEAST_SOUGHT));

/** The firmest landmarks of every few seconds. */
export function landmarksToKeep(curves: Curves): Landmark[] {
  return FAMILIES.flatMap((family) => {
    const kept = new Map<number, Landmark>();
    for (const landmark of landmarksOf(curves, family, LEAST_KEPT)) {
      const part = Math.floor(landmark.place / FORCES / KEEP_HOPS);
      if (landmark.firmness > (kept.get(part)?.firmness ?? -1)) kept.set(part, landmark);
    }
    return [...kept.values()];
  });
}

function landmarksOf(curves: Curves, family: Family, least: number): Landmark[] {
  const curve = curves[family.curve];
  const landmarks: Landmark[] = [];
  for (let at = 1; at < curve.length - 1; at++) {
    const side = Math.sign(curve[at]);
    const height = side * curve[at];
    if (height < least || side * curve[at - 1] >= height || side * curve[at + 1] > height) continue;
    const hop = Math.floor(at / family.perHop);
    const strideMs = strideMsOfPace(meanPace(curves.pace, hop - 3, hop + 4));
    const landmark = describe(
      curve,
      family,
      at + peakOffset(curve[at - 1], curve[at], curve[at + 1]),
      strideMs,
    );
    if (landmark) landmarks.push(landmark);
  }
  return landmarks;
}

function describe(curve: Int8Array, family: Family, peak: number, strideMs: number): Landmark | undefined {
  const { perHop, pointsAStride } = family;
  const spacing = (strideMs / pointsAStride / FORCE_MS) * (perHop / FORCES);
  let key: number = family.salt;
  let note = 0;
  for (let bit = 0; bit < BITS; bit++) {
    const value = valueAt(curve, peak + (bit - BITS / 2) * spacing);
    if (Number.isNaN(value)) return undefined;
    sizes[bit] = Math.abs(value);
    if (value > 0) key |= 1 << bit;
    if (sizes[bit] > STRONG) note |= 1 << bit;
  }
  let shaky = 0;
  let firmness = 0;
  for (let rank = 0; rank < SHAKY_BITS + 2; rank++) {
    let weakest = 0;
    for (let bit = 1; bit < BITS; bit++) if (sizes[bit] < sizes[weakest]) weakest = bit;
    if (rank < SHAKY_BITS) shaky |= 1 << weakest;
    firmness += sizes[weakest];
    sizes[weakest] = Infinity;
  }
  return { place: (peak * FORCES) / perHop, key, note, shaky, firmness };
}

/** Visits the landmark's key with every choice of its shaky bits flipped. */
export function eachKeyNear({ key, shaky }: Landmark, visit: (key: number) => void): void {
  visit(key);
  for (let flips = shaky; flips !== 0; flips = (flips - 1) & shaky) visit(key ^ flips);
}

export function notesAgree(a: number, b: number): boolean {
  let differing = 0;
  for (let bits = a ^ b; bits !== 0; bits &= bits - 1) differing++;
  return differing < NOTE_SLACK;
}

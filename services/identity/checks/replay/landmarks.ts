// Hashes of the seconds around each marked change from stride to stride. No cut, turn, scale or speed moves them.
import { peakOffset } from '../../../../lib/motion/signal/peak.ts';
import { FORCE_MS, FORCES, meanPace, strideMsOfPace, TIMINGS, type Curves } from '../../trace/format.ts';

export interface Landmark {
  /** In samples of force. */
  place: number;
  /** Whether the curve is up or down at each of some points around it. */
  key: number;
  /** Whether it is strong or weak there, which tells a true hit from a chance one. */
  note: number;
  /** The bits of the key that noise would flip first, and how far they are from that. */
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
export const [LEAST_SOUGHT, LEAST_KEPT] = [45, 70];
const FIRM_BITS = 7;
/** Each family keeps one landmark for so many hops. */
const KEEP_HOPS = 2;

/** The bits of a key, sorted by how far the curve is from zero there. */
const LEVELS = 32;
const bitsByLevel = new Int32Array(LEVELS);

export const landmarksToSeek = (curves: Curves, leastPeak: number, shakyBits: number): Landmark[] =>
  FAMILIES.flatMap((family) => landmarksOf(curves, family, leastPeak, shakyBits));

/** The firmest landmarks of every few seconds. */
export function landmarksToKeep(curves: Curves): Landmark[] {
  return FAMILIES.flatMap((family) => {
    const kept = new Map<number, Landmark>();
    for (const landmark of landmarksOf(curves, family, LEAST_KEPT, FIRM_BITS)) {
      const part = Math.floor(landmark.place / FORCES / KEEP_HOPS);
      if (landmark.firmness > (kept.get(part)?.firmness ?? -1)) kept.set(part, landmark);
    }
    return [...kept.values()];
  });
}

function landmarksOf(curves: Curves, family: Family, least: number, shakyBits: number): Landmark[] {
  const curve = curves[family.curve];
  const landmarks: Landmark[] = [];
  const strides = Array.from(curves.pace, (_, hop) =>
    strideMsOfPace(meanPace(curves.pace, hop - 3, hop + 4)),
  );
  for (let at = 1; at < curve.length - 1; at++) {
    if (Math.abs(curve[at]) < least) continue;
    const side = Math.sign(curve[at]);
    if (side * (curve[at] - curve[at - 1]) <= 0 || side * (curve[at] - curve[at + 1]) < 0) continue;
    const strideMs = strides[Math.floor(at / family.perHop)];
    const landmark = describe(
      curve,
      family,
      at + peakOffset(curve[at - 1], curve[at], curve[at + 1]),
      strideMs,
      shakyBits,
    );
    if (landmark) landmarks.push(landmark);
  }
  return landmarks;
}

function describe(
  curve: Int8Array,
  family: Family,
  peak: number,
  strideMs: number,
  shakyBits: number,
): Landmark | undefined {
  const { perHop, pointsAStride } = family;
  const spacing = (strideMs / pointsAStride / FORCE_MS) * (perHop / FORCES);
  const first = peak - (BITS / 2) * spacing;
  if (!(first >= 0 && first + BITS * spacing < curve.length - 1)) return undefined;
  let key: number = family.salt;
  let note = 0;
  for (let level = 0; level < LEVELS; level++) bitsByLevel[level] = 0;
  // This is the hottest loop of `match`, so it does without branches on the values.
  for (let bit = 0, place = first; bit < BITS; bit++, place += spacing) {
    const before = curve[place | 0];
    const after = curve[(place | 0) + 1];
    if (before * after === 0) return undefined;
    const value = (before + (place - (place | 0)) * (after - before)) | 0;
    const size = value ^ (value >> 31);
    key |= (value >>> 31) << bit;
    note |= ((STRONG - size) >>> 31) << bit;
    bitsByLevel[size >> 2] |= 1 << bit;
  }
  let shaky = 0;
  let firmness = 0;
  for (let level = 0, rank = 0; rank < shakyBits; level++) {
    for (let bits = bitsByLevel[level]; bits !== 0 && rank < shakyBits; bits &= bits - 1) {
      rank++;
      shaky |= bits & -bits;
      firmness += level;
    }
  }
  return { place: (peak * FORCES) / perHop, key, note, shaky, firmness };
}

export function differingBits(a: number, b: number): number {
  // Counts them in pairs, then in fours, then in bytes.
  const bits = a ^ b;
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

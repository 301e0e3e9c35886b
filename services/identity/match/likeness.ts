// Comparing two curves, in which zero stands for a sample that was not measured.

/** Sample i of one curve falls at `shift + i * speed` of the other. */
export interface Alignment {
  shift: number;
  speed: number;
}

/** NaN outside what was measured. */
export function valueAt(curve: Int8Array, place: number): number {
  if (!(place >= 0 && place < curve.length - 1)) return NaN;
  const before = curve[place | 0];
  const after = curve[(place | 0) + 1];
  return before && after ? before + (place - (place | 0)) * (after - before) : NaN;
}

/** The correlation over the samples from `from` to `to` that both curves have, and their number. */
export function likeness(
  own: Int8Array,
  other: Int8Array,
  { shift, speed }: Alignment,
  from = 0,
  to = own.length,
): { correlation: number; samples: number } {
  let [both, ownSquares, otherSquares, samples] = [0, 0, 0, 0];
  for (let i = Math.max(0, Math.round(from)), end = Math.min(to, own.length); i < end; i++) {
    const value = valueAt(other, shift + i * speed);
    if (own[i] === 0 || Number.isNaN(value)) continue;
    both += own[i] * value;
    ownSquares += own[i] * own[i];
    otherSquares += value * value;
    samples++;
  }
  return { correlation: both / Math.sqrt(ownSquares * otherSquares) || 0, samples };
}

/**
 * The likeness less that of a stride earlier and later. What repeats with every stride is a way of walking,
 * and can be shared honestly.
 */
export function likenessOfMoment(
  own: Int8Array,
  other: Int8Array,
  { shift, speed }: Alignment,
  stride: number,
  from?: number,
  to?: number,
): ReturnType<typeof likeness> {
  const [before, here, after] = [-stride, 0, stride].map((by) =>
    likeness(own, other, { shift: shift + by, speed }, from, to),
  );
  return {
    ...here,
    correlation: here.correlation - Math.max(0, (before.correlation + after.correlation) / 2),
  };
}

/** The sum of products at a whole shift: a quick stand-in for the likeness. */
export function product(own: Int8Array, other: Int8Array, shift: number): number {
  let total = 0;
  for (let i = Math.max(0, -shift), end = Math.min(own.length, other.length - shift); i < end; i++) {
    total += own[i] * other[i + shift];
  }
  return total;
}

const MOST_LAG = 48;

/** How many samples in a row count as one, when two curves are compared: Bartlett's formula. */
export function redundancy(own: Int8Array, other: Int8Array): number {
  let total = 0;
  for (let lag = 1; lag <= MOST_LAG; lag++) total += product(own, own, lag) * product(other, other, lag);
  return Math.max(1, 1 + (2 * total) / (product(own, own, 0) * product(other, other, 0)));
}

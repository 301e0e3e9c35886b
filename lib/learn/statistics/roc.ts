/** The rates when every score from the threshold up is called positive. */
export interface RocPoint {
  threshold: number;
  falsePositiveRate: number;
  truePositiveRate: number;
}

/** One point for each distinct score, from (0, 0) to (1, 1). Positives should score higher. */
export function rocCurve(positives: ArrayLike<number>, negatives: ArrayLike<number>): RocPoint[] {
  const yes = Float64Array.from(positives).toSorted();
  const no = Float64Array.from(negatives).toSorted();
  const curve = [{ threshold: Infinity, falsePositiveRate: 0, truePositiveRate: 0 }];
  for (let y = yes.length, n = no.length; y + n > 0;) {
    const threshold = Math.max(yes[y - 1] ?? -Infinity, no[n - 1] ?? -Infinity);
    if (Number.isNaN(threshold)) throw new Error('A score is NaN.');
    while (yes[y - 1] >= threshold) y--;
    while (no[n - 1] >= threshold) n--;
    curve.push({ threshold, falsePositiveRate: 1 - n / no.length, truePositiveRate: 1 - y / yes.length });
  }
  return curve;
}

export function areaUnder(curve: RocPoint[]): number {
  let area = 0;
  for (let i = 1; i < curve.length; i++) {
    const width = curve[i].falsePositiveRate - curve[i - 1].falsePositiveRate;
    area += (width * (curve[i].truePositiveRate + curve[i - 1].truePositiveRate)) / 2;
  }
  return area;
}

/** Where misses and false alarms are equally frequent, between two points of the curve. NaN without both kinds. */
export function equalError(curve: RocPoint[]): { rate: number; threshold: number } {
  const excess = (point: RocPoint) => point.falsePositiveRate - (1 - point.truePositiveRate);
  const crossing = curve.findIndex((point) => excess(point) >= 0);
  if (crossing < 0) return { rate: NaN, threshold: NaN };
  const [before, after] = [curve[crossing - 1], curve[crossing]];
  const share = excess(before) / (excess(before) - excess(after));
  return {
    rate: before.falsePositiveRate + share * (after.falsePositiveRate - before.falsePositiveRate),
    threshold: after.threshold,
  };
}

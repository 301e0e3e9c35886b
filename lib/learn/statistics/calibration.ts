import { groupBy, mean, range, sum } from './summary.ts';

export interface Calibration {
  /** The expected calibration error: the mean distance between confidence and accuracy. */
  error: number;
  /** Equal ranges of confidence, without the empty ones. */
  bins: Array<{ confidence: number; accuracy: number; count: number }>;
}

export function calibrationOf(
  confidences: ArrayLike<number>,
  right: ArrayLike<boolean | number>,
  binCount = 10,
): Calibration {
  const binOf = (i: number) => Math.max(0, Math.ceil(confidences[i] * binCount) - 1);
  const bins = Array.from(groupBy(range(confidences.length), binOf).values(), (members) => ({
    confidence: mean(members.map((i) => confidences[i])),
    accuracy: mean(members.map((i) => Number(right[i]))),
    count: members.length,
  })).toSorted((a, b) => a.confidence - b.confidence);
  const distance = sum(bins.map((bin) => bin.count * Math.abs(bin.accuracy - bin.confidence)));
  return { error: distance / confidences.length, bins };
}

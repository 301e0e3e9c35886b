import { deviation, quantile, sum } from '../../learn/statistics/summary.ts';
import type { Placement, Trial } from '../../recordings/datasets/index.ts';
import { column } from '../../signal/series.ts';
import type { Judge } from './labelling.ts';

/** The swings of a leg that wears this gyroscope: it turns fast forwards, and more slowly back. */
export function swingsOf(rotation: Float32Array): number {
  const [turning] = [0, 1, 2]
    .map((axis) => column(rotation, 3, axis))
    .toSorted((a, b) => deviation(b) - deviation(a));
  const sign = Math.sign(sum(turning.map((speed) => speed ** 3)));
  const forwards = turning.map((speed, i) => (sign * (speed + (turning[i + 1] ?? speed))) / 2);
  const [back, fast] = [0.3 * quantile(forwards, 0.05), 0.5 * quantile(forwards, 0.95)];
  let swings = 0;
  let swinging = false;
  for (const speed of forwards) {
    if (speed > fast && !swinging) swings++;
    swinging = speed > fast || (swinging && speed > back);
  }
  return swings;
}

/** For each DSADS recording from one placement: how far its steps are from twice the left leg's swings. */
export async function stepErrors(judge: Judge, trials: Trial[], placement: Placement) {
  const errors: Array<{ person: string; error: number }> = [];
  for (const trial of trials.filter((each) => each.placement === placement)) {
    const { person, recording } = trial;
    const leg = trials.find(
      (each) => each.placement === 'left-leg' && each.person === person && each.recording === recording,
    )!;
    const counted = sum((await judge(trial)).map(({ steps }) => steps));
    errors.push({ person, error: Math.abs(counted / (2 * swingsOf(leg.tracks[1]!.values)) - 1) });
  }
  return errors;
}

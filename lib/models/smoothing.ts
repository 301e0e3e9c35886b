import { z } from 'zod';
import { sum } from '../learn/statistics/summary.ts';

/** A hidden Markov model over a profile's labels, in their order. */
export const smoothingSchema = z.object({
  /** The chance that a window of the row's label is followed by one of the column's. */
  transitions: z.array(z.array(z.number().positive())),
  /** The power of a window's evidence. Windows overlap and err together, so each is worth less than one. */
  weight: z.number().positive(),
  /** The power that makes the smoothed probabilities match how often they are right. */
  sharpness: z.number().positive(),
});

export type Smoothing = z.infer<typeof smoothingSchema>;

/** A label waits for this many later windows, and no more. */
export const LATER_WINDOWS = 2;

/** No window rules a label out altogether. */
const LEAST_CHANCE = 1e-5;

/** How well each label explains a window that the model gave these probabilities. */
export function evidenceOf({ weight }: Smoothing, probabilities: ArrayLike<number>): number[] {
  const evidence: number[] = [];
  for (let i = 0; i < probabilities.length; i++) evidence.push((probabilities[i] + LEAST_CHANCE) ** weight);
  return evidence;
}

/** The belief in each label of a window, from that window and all before it. */
export function nextBelief(
  { transitions }: Smoothing,
  belief: number[] | undefined,
  evidence: number[],
): number[] {
  const next = evidence.slice();
  for (let to = 0; belief && to < next.length; to++) {
    let expected = 0;
    for (let from = 0; from < next.length; from++) expected += belief[from] * transitions[from][to];
    next[to] *= expected;
  }
  return normalised(next);
}

/** The belief in each label of a window, once the evidence of later windows has joined it. */
export function hindsight({ transitions }: Smoothing, belief: number[], later: number[][]): number[] {
  let support: number[] | undefined;
  for (let ahead = later.length - 1; ahead >= 0; ahead--) {
    const onward = support ? multiplied(support, later[ahead]) : later[ahead];
    support = [];
    for (const row of transitions) {
      let total = 0;
      for (let to = 0; to < row.length; to++) total += row[to] * onward[to];
      support.push(total);
    }
  }
  return support ? normalised(multiplied(support, belief)) : belief;
}

/** The beliefs that the classifier would come to for windows that follow each other, all at once. */
export function smoothedRun(smoothing: Smoothing, probabilities: Array<ArrayLike<number>>): number[][] {
  const evidence = probabilities.map((each) => evidenceOf(smoothing, each));
  let belief: number[] | undefined;
  return evidence.map((own, i) => {
    belief = nextBelief(smoothing, belief, own);
    return hindsight(smoothing, belief, evidence.slice(i + 1, i + 1 + LATER_WINDOWS));
  });
}

/** How often the likeliest label of such a belief is right. */
export function confidenceIn(belief: number[], sharpness: number): number {
  const top = Math.max(...belief);
  let total = 0;
  for (const share of belief) total += (share / top) ** sharpness;
  return 1 / total;
}

// These two work in place.

function multiplied(values: number[], factors: number[]): number[] {
  for (let i = 0; i < values.length; i++) values[i] *= factors[i];
  return values;
}

function normalised(values: number[]): number[] {
  const total = sum(values);
  for (let i = 0; i < values.length; i++) values[i] /= total;
  return values;
}

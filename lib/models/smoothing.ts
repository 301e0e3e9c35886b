import { z } from 'zod';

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
  return Array.from(probabilities, (chance) => (chance + LEAST_CHANCE) ** weight);
}

/** The belief in each label of a window, from that window and all before it. */
export function nextBelief(
  { transitions }: Smoothing,
  belief: number[] | undefined,
  evidence: number[],
): number[] {
  const expected = (to: number) =>
    belief?.reduce((sum, share, from) => sum + share * transitions[from][to], 0) ?? 1;
  return normalised(evidence.map((fit, to) => fit * expected(to)));
}

/** The calibrated probability of each label, once the evidence of later windows has joined the belief. */
export function hindsight(
  { transitions, sharpness }: Smoothing,
  belief: number[],
  later: number[][],
): number[] {
  let support = belief.map(() => 1);
  for (const evidence of later.toReversed()) {
    const onward = evidence.map((fit, to) => fit * support[to]);
    support = transitions.map((row) => mix(row, onward));
  }
  return normalised(belief.map((share, label) => (share * support[label]) ** sharpness));
}

function mix(shares: number[], values: ArrayLike<number>): number {
  return shares.reduce((sum, share, i) => sum + share * values[i], 0);
}

function normalised(values: number[]): number[] {
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value) => value / total);
}

import { sum } from '../learn/statistics/summary.ts';
import { Refusal } from '../refusal.ts';
import { samePlacement, STEADY } from './evidence.ts';
import type { GaitModel } from './model.ts';
import { groupsOf } from './strides/groups.ts';
import type { Piece } from './strides/segments.ts';
import { cadenceOf, paceGap } from './strides/stride.ts';

export const FEWEST_SECONDS = 15;
export const ADVISED_SECONDS = 60;

/** Two ways of moving are two people's when they are this unlike, though at one placement and about one pace. */
const TWO_PEOPLE = { similarity: -4, paceGap: 0.16, seconds: 12 };

export const isSteady = ({ stride }: Piece): boolean => stride.regularity >= STEADY;
export const secondsOf = (pieces: Piece[]): number => sum(pieces.map(({ seconds }) => seconds));

/** One signature for each way of moving in an enrolment. Refuses one that is too short or holds two people. */
export function signaturesFrom(model: GaitModel, pieces: Piece[]): Piece[] {
  const steady = pieces.filter(isSteady);
  if (secondsOf(steady) < FEWEST_SECONDS) {
    throw new Refusal(
      `The enrolment is too short: it holds ${Math.floor(secondsOf(steady))} s of steady walking or running, and needs ` +
        `${FEWEST_SECONDS} s. Record about ${ADVISED_SECONDS} s on level ground, with the device where it is usually carried.`,
    );
  }
  const groups = groupsOf(steady);
  const main = groups.filter(({ stairs, seconds }) => !stairs && seconds >= TWO_PEOPLE.seconds);
  for (const a of main) {
    const b = main.find((other) => other !== a && areTwoPeople(model, a, other));
    if (!b) continue;
    const [first, second] = [a, b].map(
      ({ seconds, stride }) => `${Math.round(seconds)} s at ${Math.round(cadenceOf(stride))} steps a minute`,
    );
    throw new Refusal(
      `The enrolment seems to hold two people: ${first} and ${second} are different gaits. ` +
        'Record one person only; if the device was moved, enrol each placement by itself.',
    );
  }
  return groups;
}

const areTwoPeople = (model: GaitModel, a: Piece, b: Piece) =>
  a.stride.gait === b.stride.gait &&
  paceGap(a.stride, b.stride) <= TWO_PEOPLE.paceGap &&
  samePlacement(model, a, b) &&
  model.similarity(a.stride, b.stride) <= TWO_PEOPLE.similarity;

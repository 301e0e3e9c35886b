// When links are enough to accuse. Strengths are scaled so that 1 is proof.
import { sum } from '../../../lib/learn/statistics/summary.ts';
import type { Link } from '../../../schemas/records.ts';

export type Measured = Pick<Link, 'start' | 'end' | 'offsetMs' | 'seconds' | 'timing' | 'force'>;

/** Two seconds between the clocks, and the lag between two parts of a body. */
export const CLOCKS_APART_MS = 2300;
/** Friends in step follow each other's timing a little, and chance makes force less alike, so force counts most. */
const FORCE_SHARE = 0.8;

/** How much two traces move as one: 0 for strangers, and 1 for the same recording. */
export const unisonOf = ({ timing, force }: Pick<Link, 'timing' | 'force'>): number =>
  (1 - FORCE_SHARE) * timing + FORCE_SHARE * force;

/**
 * The unison that proves one body. Chance gives about 0.35 over the root of the seconds. Proof is seven times
 * that, since strangers are many, and five times that above what friends in step keep up.
 */
const proofOfOneBody = (seconds: number) =>
  Math.max(2.5 / Math.sqrt(seconds), 0.07 + 1.6 / Math.sqrt(seconds));

/** The links of one body agree on the offset between the two clocks. */
const OFFSET_SLACK_MS = 350;

/** The least correlation of force between a recording and its copy. */
export const LEAST_COPY = 0.7;
/** Higher correlations add nothing, so that a few seconds are never proof. */
const MOST_COPY = 0.97;
/** The independent values in a second of force. */
const VALUES_A_SECOND = 3.5;
/** Odds of e⁵⁰ to 1, since each second is tried against every second of everybody's history. */
const COPY_NATS = 50;

function oneBody(links: Measured[]): number {
  const offsets = links.map(({ offsetMs }) => offsetMs);
  if (Math.max(...offsets) - Math.min(...offsets) > OFFSET_SLACK_MS) return 0;
  const seconds = sum(links.map((link) => link.seconds));
  const unison = sum(links.map((link) => link.seconds * unisonOf(link))) / seconds;
  return unison / proofOfOneBody(seconds);
}

function copied(links: Measured[]): number {
  const nats = ({ seconds, force }: Measured) =>
    (-seconds * VALUES_A_SECOND * Math.log(1 - Math.min(MOST_COPY, force) ** 2)) / 2;
  return sum(links.map(nats)) / COPY_NATS;
}

const MOST_LINKS = 6;

/** The strength of the best few links in a row. */
export function strengthOf(kind: Link['kind'], links: Measured[]): number {
  const strength = kind === 'several-phones' ? oneBody : copied;
  let best = 0;
  for (let from = 0; from < links.length; from++) {
    for (let to = from + 1; to <= Math.min(links.length, from + MOST_LINKS); to++) {
      best = Math.max(best, strength(links.slice(from, to)));
    }
  }
  return best;
}

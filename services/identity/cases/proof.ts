// When links are enough to accuse. Strengths are scaled so that 1 is proof.
import { sum } from '../../../lib/learn/statistics/summary.ts';
import type { Link } from '../../../schemas/records.ts';

export type Measured = Pick<Link, 'start' | 'end' | 'offsetMs' | 'seconds' | 'timing' | 'force'>;

/** Two seconds between the clocks, and the lag between two parts of a body. */
export const CLOCKS_APART_MS = 2300;
/** Force varies in more ways a second than timing, so chance makes it less alike. */
export const FORCE_WEIGHT = 2;

/** How much two traces move as one: 0 for strangers, and 3 for the same recording. */
export const unisonOf = ({ timing, force }: Measured): number => timing + FORCE_WEIGHT * force;

/** Friends in step stay under this however long they walk, and the parts of one body above it. */
export const ONE_BODY = 0.58;
/** Chance gives strangers a unison of about 1.2 over the root of the seconds. This is seven times that. */
const BEYOND_CHANCE = 8.4;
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
  return unison / Math.max(ONE_BODY, BEYOND_CHANCE / Math.sqrt(seconds));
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

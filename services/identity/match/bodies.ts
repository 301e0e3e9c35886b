// Two devices on one body: when a stride is a little long or hard for one, it is for the other.
import { argmax } from '../../../lib/learn/statistics/summary.ts';
import { peakOffset } from '../../../lib/signal/peak.ts';
import type { Link, Trace } from '../../../schemas/records.ts';
import { CLOCKS_APART_MS, unisonOf } from '../cases/proof.ts';
import { curvesOf, FORCE_MS, FORCES, TIMINGS } from '../trace/format.ts';
import { product } from './likeness.ts';
import { linkOf, pairingOf, reversed, type Pairing } from './pairing.ts';
import { isSentAgain } from './replays.ts';
import type { Shelf } from './shelf.ts';

const RATIO = FORCES / TIMINGS;
const MOST_SHIFT = Math.ceil(CLOCKS_APART_MS / FORCE_MS / RATIO);
/** In a crowd, force is compared only at shifts where the timing is about this alike. */
const LEAST_TIMING = 0.25;
/** A minute that is less alike than this is not worth a link. */
const LEAST_UNISON = 0.11;
/** A pair this alike joins each one's companions into a group. */
const CLOSE_UNISON = 0.22;
const LEAST_SECONDS = 8;
/** The companions through which a group is joined. */
const MOST_BRIDGES = 4;

const timings = new Float64Array(2 * MOST_SHIFT + 1);
const scores = new Float64Array(2 * MOST_SHIFT * RATIO);

/** Links both accounts of each pair that the trace forms or joins. */
export function bodyLinks(trace: Trace, shelf: Shelf): Link[] {
  const direct = pairingsOf(trace, shelf);
  const bridges = direct
    .filter(isClose)
    .toSorted((a, b) => unisonOf(b) - unisonOf(a))
    .slice(0, MOST_BRIDGES);
  const joined = bridges.flatMap((bridge) => {
    const beyond = pairingsOf(bridge.other, shelf).filter(isClose);
    const lacks = (known: Pairing[], { other }: Pairing) =>
      !known.some((close) => close.other === other && isClose(close));
    return [
      ...beyond.filter((far) => lacks(direct, far)).map((far) => through(bridge, far)),
      ...bridges
        .filter((far) => far !== bridge && lacks(beyond, far))
        .map((far) => through(reversed(bridge), far)),
    ];
  });
  return [...direct, ...joined]
    .filter(
      (pairing) =>
        pairing.own.user !== pairing.other.user && pairing.seconds >= LEAST_SECONDS && !isSentAgain(pairing),
    )
    .flatMap((pairing) => [pairing, reversed(pairing)].map((side) => linkOf('several-phones', side)));
}

const isClose = (pairing: Pairing) =>
  unisonOf(pairing) >= CLOSE_UNISON && pairing.seconds >= 4 * LEAST_SECONDS;

/** A wrist and an ankle can each be like the waist, and hardly like each other. They get the weaker likeness. */
function through(first: Pairing, second: Pairing): Pairing {
  const { timing, force, seconds } = unisonOf(first) < unisonOf(second) ? first : second;
  const ends = pairingOf(first.own, second.other, {
    shift: first.alignment.shift + second.alignment.shift,
    speed: 1,
  });
  // Only what was measured directly can be called one recording.
  return { ...ends, timing, force: Math.min(force, 0.8), seconds: Math.min(seconds, ends.seconds) };
}

function pairingsOf(trace: Trace, shelf: Shelf): Pairing[] {
  const leastTiming = shelf.isCrowded(trace) ? LEAST_TIMING : -1;
  return shelf.companionsOf(trace).flatMap((other) => {
    const shift = bestShift(trace, other, leastTiming);
    const pairing = shift === undefined ? undefined : pairingOf(trace, other, { shift, speed: 1 });
    return pairing && unisonOf(pairing) >= LEAST_UNISON ? pairing : [];
  });
}

/** The shift, within what clocks may differ by, at which two traces are most in unison. */
function bestShift(trace: Trace, companion: Trace, leastTiming: number): number | undefined {
  const [own, other] = [curvesOf(trace), curvesOf(companion)];
  const earliest = (trace.start - companion.start) / FORCE_MS / RATIO - MOST_SHIFT;
  const power = (curve: 'force' | 'timing') =>
    Math.min(product(own[curve], own[curve], 0), product(other[curve], other[curve], 0)) || 1;
  const timingPower = power('timing');
  for (let i = 0; i < timings.length; i++)
    timings[i] = product(own.timing, other.timing, earliest + i) / timingPower;
  if (timings[argmax(timings)] < leastTiming) return undefined;

  const forcePower = power('force');
  for (let i = 0; i < scores.length; i++) {
    const before = Math.floor(i / RATIO);
    const timing = timings[before] + (i / RATIO - before) * (timings[before + 1] - timings[before]);
    const force =
      timing < leastTiming / 2 ? 0 : product(own.force, other.force, earliest * RATIO + i) / forcePower;
    scores[i] = unisonOf({ timing, force });
  }
  const best = argmax(scores);
  if (scores[best] < LEAST_UNISON) return undefined;
  return earliest * RATIO + best + (peakOffset(scores[best - 1], scores[best], scores[best + 1]) || 0);
}

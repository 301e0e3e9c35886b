import type { Random } from '../../lib/random.ts';
import type { Outing } from '../../lib/simulate/index.ts';
import { SECOND } from '../../lib/time.ts';
import type { Trace } from '../../schemas/records.ts';
import {
  FORCE_MS,
  FORCES,
  HOP_MS,
  MINUTE_HOPS,
  pack,
  TIMING_MS,
  TIMINGS,
} from '../../services/identity/trace/format.ts';

/** A phone's own noise, set so that two phones of a body, and friends in step, are as alike as through the stages. */
const [TIMING_NOISE, FORCE_NOISE] = [0.003, 0.12];
const MARGIN_MS = 4 * SECOND;
const MINUTE_MS = MINUTE_HOPS * HOP_MS;

const force = new Float32Array(MINUTE_HOPS * FORCES);
const strideMs = new Float32Array(MINUTE_HOPS * TIMINGS);
const noise = new Float32Array(force.length + (4 * MARGIN_MS) / FORCE_MS);

/**
 * A phone's traces straight from a person's footfalls, with a clock up to 1 s off. Simulating and labelling
 * every sample of a crowd would take hours.
 */
export function* quickTraces(
  user: string,
  outing: Outing,
  first: number,
  random: Random,
): Generator<Trace, never> {
  const clockMs = random.between(-SECOND, SECOND);
  const [overtone, lag] = [random.between(0.2, 0.6), random.between(0, 2 * Math.PI)];
  const footfalls = outing.footfalls();
  let steps = [footfalls.next().value!];
  for (let start = first; ; start += MINUTE_MS) {
    const from = start - clockMs;
    while (steps.at(-1)!.time < from + MINUTE_MS + MARGIN_MS) steps.push(footfalls.next().value!);
    steps = steps.filter(({ time }) => time > from - 2 * MARGIN_MS);
    for (let i = 1; i < noise.length; i++) noise[i] = 0.55 * noise[i - 1] + random.between(-1, 1);

    let k = 0;
    /** How many steps are done. */
    const phaseAt = (time: number) => {
      while (steps[k].time > time) k--;
      while (steps[k + 1].time <= time) k++;
      return k + (time - steps[k].time) / steps[k].ms;
    };
    const strideAt = (time: number, stepMs: number) =>
      (4 * stepMs) / (phaseAt(time + stepMs) - phaseAt(time - stepMs));
    const noiseAt = (time: number) => noise[Math.round((time - from + 2 * MARGIN_MS) / FORCE_MS)];
    const riseAt = (time: number) => {
      const angle = 2 * Math.PI * phaseAt(time);
      return (
        (Math.cos(angle) + overtone * Math.cos(2 * angle + lag)) * steps[k].force +
        FORCE_NOISE * noiseAt(time)
      );
    };

    for (let i = 0; i < strideMs.length; i++) {
      const time = from + i * TIMING_MS;
      const { intendedMs } = steps[Math.floor(phaseAt(time))];
      strideMs[i] =
        strideAt(time, intendedMs) *
        (1 + TIMING_NOISE * (noiseAt(time + FORCE_MS) + noiseAt(time + FORCE_MS + TIMING_MS)));
    }
    for (let i = 0; i < force.length; i++) {
      const time = from + i * FORCE_MS;
      const stride = 2 * steps[Math.floor(phaseAt(time))].intendedMs;
      force[i] = riseAt(time) - (riseAt(time - stride) + riseAt(time + stride)) / 2;
    }
    const heard = { firstHeard: start, lastHeard: start + MINUTE_MS };
    yield {
      type: 'Trace',
      user,
      device: 'phone',
      keep: false,
      enrolment: false,
      start,
      ...heard,
      hops: pack(force, strideMs),
    };
  }
}

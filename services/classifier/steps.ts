import { measureStride, strideSeconds, type StrideMeasures } from '../../lib/activity/strides.ts';
import type { Profile } from '../../lib/models/profile.ts';
import type { Waiting } from './run.ts';

export interface Gait {
  /** Steps a minute. */
  cadence: number;
  stride?: StrideMeasures;
}

/** The gait in the first waiting window. The later ones lengthen the view, as long as the stepping goes on. */
export function gaitOf(waiting: Waiting[], profile: Profile, withMeasures: boolean): Gait {
  const stop = waiting.findIndex(({ label }) => !profile.stepping.includes(label));
  if (stop === 0) return { cadence: 0 };
  const view = () => joined(stop < 0 ? waiting : waiting.slice(0, stop), profile);
  const [first, next] = waiting;
  const seconds = first.strideSeconds ?? strideSeconds(view(), first.label === 'running');
  if (first.strideSeconds === undefined && next?.label === first.label) next.strideSeconds = seconds;
  if (seconds === undefined) return { cadence: 0 };
  return { cadence: 120 / seconds, stride: withMeasures ? measureStride(view(), seconds) : undefined };
}

let scratch = new Float32Array(0);

/** The windows as one waveform, which holds until the next call. */
function joined(windows: Waiting[], { windowSamples, hopSamples }: Profile): Float32Array {
  const { length } = windows[0].waveform;
  const hop = (length / windowSamples) * hopSamples;
  const whole = length + hop * (windows.length - 1);
  if (scratch.length < whole) scratch = new Float32Array(whole);
  windows.forEach(({ waveform }, i) => scratch.set(waveform, i * hop));
  return scratch.subarray(0, whole);
}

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
  const waveform = joined(stop < 0 ? waiting : waiting.slice(0, stop), profile);
  const [first, next] = waiting;
  const seconds = first.strideSeconds ?? strideSeconds(waveform, first.label === 'running');
  if (first.strideSeconds === undefined && next?.label === first.label) next.strideSeconds = seconds;
  if (seconds === undefined) return { cadence: 0 };
  return { cadence: 120 / seconds, stride: withMeasures ? measureStride(waveform, seconds) : undefined };
}

function joined(windows: Waiting[], { windowSamples, hopSamples }: Profile): Float32Array {
  const { length } = windows[0].waveform;
  const hop = (length / windowSamples) * hopSamples;
  const whole = new Float32Array(length + hop * (windows.length - 1));
  windows.forEach(({ waveform }, i) => whole.set(waveform, i * hop));
  return whole;
}

import type { Signal } from '../models/model.ts';
import { pooled } from '../signal/floats.ts';
import { bodyFrame } from './frame.ts';
import {
  addAutocorrelation,
  along,
  centre,
  lengthOf,
  lengths,
  meanProduct,
  vectorOf,
  type Axes,
  type Vector,
} from './vectors.ts';

/** The networks read 25 Hz: what lies above 10 Hz tells more of the device than of its wearer. */
const ROWS = 64;
const CHANNELS = 7;

/** A smaller mean acceleration, in m/s², means that the device has taken gravity out. */
const LEAST_GRAVITY = 3.5;
/** Motion under these levels, in m/s² and rad/s, is taken for noise and not blown up. */
type Floors = [acceleration: number, rotation: number];
const ANY_DEVICE: Floors = [0.3, 0.15];
/** Low enough to see a standing body sway. */
const QUIET_DEVICE: Floors = [0.08, 0.03];
/** The lags, in rows, among which a shake, a step, a stride and a slow stride repeat. */
const PERIODS = [4, 9, 16, 26, 38, 48];

interface Parts {
  /** Acceleration without its mean. */
  motion: Axes;
  rotation: Axes;
  /** The length of the acceleration, without its mean. */
  force: Float32Array;
  mean: Vector;
  hasGyroscope: boolean;
}

const SHARED_EXTRAS = 1 + 2 * CHANNELS + 2 * (PERIODS.length - 1);

/**
 * What a network reads of a window: seven channels, scaled so that a gentle walk has the shape of a brisk one,
 * then their levels and how well they repeat. A model's folder names its input, so each must stay as it is.
 */
export const INPUTS = {
  /** The same however the device is turned. */
  'body-frame': {
    shape: { rows: ROWS, channels: CHANNELS, extras: SHARED_EXTRAS + 1 },
    of(window: Signal): Float32Array {
      const parts = partsOf(window);
      const hasGravity = lengthOf(parts.mean) > LEAST_GRAVITY;
      const frame = bodyFrame(parts.motion, hasGravity ? parts.mean : undefined);
      const inFrame = (axes: Axes): Axes => [
        along(axes, frame[0]),
        along(axes, frame[1]),
        along(axes, frame[2]),
      ];
      parts.motion = inFrame(parts.motion);
      parts.rotation = inFrame(parts.rotation);
      return encode(parts, ANY_DEVICE, [hasGravity ? 0 : 2]);
    },
  },
  /** For a device that is fixed to the body, where its tilt tells the posture. */
  'device-frame': {
    shape: { rows: ROWS, channels: CHANNELS, extras: SHARED_EXTRAS + 12 },
    of(window: Signal): Float32Array {
      const parts = partsOf(window);
      const tiltIn = (quarter: number) =>
        parts.motion.map((axis, i) => {
          const rows = axis.slice((quarter * ROWS) / 4, ((quarter + 1) * ROWS) / 4);
          return (parts.mean[i] + centre(rows)) / 3 - (i === 0 ? 2 : 0);
        });
      return encode(parts, QUIET_DEVICE, [0, 1, 2, 3].flatMap(tiltIn));
    },
  },
};

export type InputName = keyof typeof INPUTS;

/** The sensor that starts at column `first` of a six-channel window, at half its rate. */
export function halved(waveform: Float32Array, first: number): Axes {
  const axis = (channel: number) => {
    const result = pooled(Float32Array, waveform.length / 12);
    for (let row = 0, at = channel, before = waveform[at]; row < result.length; row++, at += 12) {
      const after = waveform[at + 6];
      result[row] = (before + 2 * waveform[at] + after) / 4;
      before = after;
    }
    return result;
  };
  return [axis(first), axis(first + 1), axis(first + 2)];
}

function partsOf({ waveform, missing }: Signal): Parts {
  const motion = halved(waveform, 0);
  const force = lengths(motion);
  centre(force);
  const mean = vectorOf((axis) => centre(motion[axis]));
  const rotation = halved(waveform, 3);
  // Some apps fill the columns of a gyroscope that is not there with zeros.
  const hasGyroscope = missing.length === 0 && rotation.some((axis) => axis.some((value) => value !== 0));
  return { motion, rotation, force, mean, hasGyroscope };
}

function encode(
  { motion, rotation, force, hasGyroscope }: Parts,
  floors: Floors,
  own: number[],
): Float32Array {
  const [motionFloor, rotationFloor] = floors;
  const channels = [motion[0], motion[1], motion[2], force, rotation[0], rotation[1], rotation[2]];
  const powers = channels.map((channel) => meanProduct(channel, channel));
  const motionLevel = Math.sqrt((powers[0] + powers[1] + powers[2]) / 3 + motionFloor ** 2);
  const rotationLevel = Math.sqrt((powers[4] + powers[5] + powers[6]) / 3 + rotationFloor ** 2);

  const input = pooled(Float32Array, ROWS * CHANNELS + SHARED_EXTRAS + own.length);
  let extra = ROWS * CHANNELS;
  input[extra++] = hasGyroscope ? 0 : 2;
  for (let c = 0; c < CHANNELS; c++) {
    const channel = channels[c];
    const scale = 1 / (c < 4 ? motionLevel : rotationLevel);
    const floor = c < 4 ? motionFloor : rotationFloor;
    for (let row = 0; row < ROWS; row++) input[row * CHANNELS + c] = channel[row] * scale;
    const power = powers[c] + (floor / 10) ** 2;
    input[extra++] = c < 4 || hasGyroscope ? Math.log(power / floor ** 2) / 4 - 0.5 : 0;
    input[extra++] = (2 * (powers[c] - meanProduct(channel, channel, 1))) / power;
  }
  for (const values of [repetition([force], motionFloor), repetition(motion, motionFloor), own]) {
    for (const value of values) input[extra++] = value;
  }
  return input;
}

/** The highest autocorrelation within each range of periods. */
function repetition(channels: Float32Array[], floor: number): number[] {
  const sums = pooled(Float64Array, PERIODS.at(-1)!);
  for (const channel of channels) addAutocorrelation(sums, channel, 1);
  const power = sums[0] + floor ** 2;
  return PERIODS.slice(1).map((longest, i) => {
    let best = -Infinity;
    for (let lag = PERIODS[i]; lag < longest; lag++) best = Math.max(best, sums[lag]);
    return (2 * best) / power - 0.5;
  });
}

import { HARMONICS, ROW, type Stride, type Wave } from './strides/stride.ts';

/** A part of a row, and the amplitude under which it is sensor noise. */
interface Part {
  at: number;
  length: number;
  floor: number;
}

const BOUNCE: Part = { at: 0, length: 2, floor: 0.03 };
const SWAY: Part = { at: 2, length: 4, floor: 0.03 };
const TWIST: Part = { at: 6, length: 2, floor: 0.006 };
const TILT: Part = { at: 8, length: 4, floor: 0.006 };

/** The harmonics that are strong enough for their phases to be steady. */
const STRONG = 8;
const BOUNCE_PAIRS = [
  [1, 1],
  [1, 2],
  [1, 3],
  [2, 2],
  [2, 3],
  [2, 4],
  [2, 5],
  [2, 6],
  [2, 8],
  [4, 4],
];
const LEVEL_PAIRS = [
  [1, 2],
  [2, 3],
  [3, 4],
  [1, 3],
  [2, 4],
  [3, 5],
  [4, 6],
  [5, 7],
];

export const TRAITS = 2 + 4 * HARMONICS + 5 * STRONG + 2 * BOUNCE_PAIRS.length + 4 * LEVEL_PAIRS.length;

type Complex = [number, number];

const times = (a: Complex, b: Complex): Complex => [a[0] * b[0] - a[1] * b[1], a[1] * b[0] + a[0] * b[1]];
const against = (a: Complex, b: Complex): Complex => [a[0] * b[0] + a[1] * b[1], a[1] * b[0] - a[0] * b[1]];
const plus = (a: Complex, b: Complex, sign = 1): Complex => [a[0] + sign * b[0], a[1] + sign * b[1]];

function amplitude(wave: Wave, harmonic: number, { at, length, floor }: Part): number {
  let power = 0;
  for (let i = 0; i < length; i++) power += wave[(harmonic - 1) * ROW + at + i] ** 2;
  return Math.sqrt(power) + floor;
}

/**
 * What the network reads: numbers that are the same in every pose. They are the harmonics' strengths, the
 * shapes of their level orbits, and their phases relative to each other.
 */
export function traitsOf({ wave, period, gyroscope }: Stride): Float32Array {
  const value = (harmonic: number, at: number): Complex => [
    wave[(harmonic - 1) * ROW + at],
    wave[(harmonic - 1) * ROW + at + 1],
  ];
  const x = (harmonic: number, { at }: Part) => value(harmonic, at);
  const y = (harmonic: number, { at }: Part) => value(harmonic, at + 2);
  const size = (harmonic: number, part: Part) => amplitude(wave, harmonic, part);
  const inner = (i: number, a: Part, j: number, b: Part) =>
    plus(against(x(i, a), x(j, b)), against(y(i, a), y(j, b)));
  const bounce = (harmonic: number): Complex =>
    times(x(harmonic, BOUNCE), [1 / (size(harmonic, BOUNCE) + 0.05), 0]);

  const traits = [gyroscope ? 0 : 1, 3 * Math.log(period)];
  const add = (pair: Complex, scale = 1) => traits.push(pair[0] / scale, pair[1] / scale);
  for (let k = 1; k <= HARMONICS; k++) {
    // Amplitudes fall with the harmonic's number; taking that out centres them near zero.
    for (const part of [BOUNCE, SWAY, TWIST, TILT]) {
      traits.push(gyroscope || part.at < TWIST.at ? Math.log((size(k, part) * k) / (60 * part.floor)) : 0);
    }
    if (k > STRONG) continue;
    const both = size(k, SWAY) * size(k, TILT);
    add(plus(against(x(k, SWAY), y(k, TILT)), against(y(k, SWAY), x(k, TILT)), -1), both);
    traits.push(Math.hypot(...inner(k, SWAY, k, TILT)) / both);
    for (const part of [SWAY, TILT])
      traits.push((2 * Math.abs(against(x(k, part), y(k, part))[1])) / size(k, part) ** 2);
  }
  for (const [i, j] of BOUNCE_PAIRS) add(against(times(bounce(i), bounce(j)), bounce(i + j)));
  for (const part of [SWAY, TILT]) {
    for (const [i, j] of LEVEL_PAIRS)
      add(against(inner(j, part, i, part), bounce(j - i)), size(i, part) * size(j, part));
  }
  return Float32Array.from(traits);
}

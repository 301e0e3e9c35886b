import { pooled } from '../signal/floats.ts';

export type Vector = [x: number, y: number, z: number];

/** One sensor over a window: three rows of values, one for each axis. */
export type Axes = [Float32Array, Float32Array, Float32Array];

export const AXES = [0, 1, 2] as const;

export const vectorOf = (component: (axis: number) => number): Vector => [
  component(0),
  component(1),
  component(2),
];
export const inner = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const lengthOf = (vector: Vector): number => Math.sqrt(inner(vector, vector));
export const scaled = (vector: Vector, factor: number): Vector => vectorOf((axis) => vector[axis] * factor);

export const cross = (a: Vector, b: Vector): Vector => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** The mean product of each value of `a` with the value of `b` that comes `lag` later. */
export function meanProduct(a: Float32Array, b: Float32Array, lag = 0): number {
  const count = a.length - lag;
  let total = 0;
  for (let i = 0; i < count; i++) total += a[i] * b[i + lag];
  return total / count;
}

/**
 * Adds to `sums[lag]`, for every lag, the values' mean product with themselves, times `weight`. It takes four lags
 * in each pass, so the length of `sums` must be a multiple of four.
 */
export function addAutocorrelation(sums: Float64Array, values: Float32Array, weight: number): void {
  const { length } = values;
  for (let lag = 0; lag < sums.length; lag += 4) {
    let sum0 = 0;
    let sum1 = 0;
    let sum2 = 0;
    let sum3 = 0;
    let back1 = 0;
    let back2 = 0;
    let back3 = 0;
    for (let i = lag; i < length; i++) {
      const value = values[i];
      const back0 = values[i - lag];
      sum0 += value * back0;
      sum1 += value * back1;
      sum2 += value * back2;
      sum3 += value * back3;
      back3 = back2;
      back2 = back1;
      back1 = back0;
    }
    sums[lag] += (weight * sum0) / (length - lag);
    sums[lag + 1] += (weight * sum1) / (length - lag - 1);
    sums[lag + 2] += (weight * sum2) / (length - lag - 2);
    sums[lag + 3] += (weight * sum3) / (length - lag - 3);
  }
}

/** Takes the mean out of the values, and gives it. */
export function centre(values: Float32Array): number {
  let mean = 0;
  for (let i = 0; i < values.length; i++) mean += values[i];
  mean /= values.length;
  for (let i = 0; i < values.length; i++) values[i] -= mean;
  return mean;
}

/** The length of each reading. */
export function lengths([x, y, z]: Axes): Float32Array {
  const result = pooled(Float32Array, x.length);
  for (let i = 0; i < x.length; i++) result[i] = Math.sqrt(x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
  return result;
}

/** The part of each reading that lies along a direction. */
export function along([x, y, z]: Axes, direction: Vector): Float32Array {
  const [dx, dy, dz] = direction;
  const result = pooled(Float32Array, x.length);
  for (let i = 0; i < x.length; i++) result[i] = dx * x[i] + dy * y[i] + dz * z[i];
  return result;
}

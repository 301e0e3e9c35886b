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
export function meanProduct(a: Float32Array, b: Float32Array, lag = 0, every = 1): number {
  const count = a.length - lag;
  // Two sums, so that one addition need not wait for the other.
  let even = 0;
  let odd = 0;
  let i = 0;
  for (; i + every < count; i += 2 * every) {
    even += a[i] * b[i + lag];
    odd += a[i + every] * b[i + every + lag];
  }
  if (i < count) even += a[i] * b[i + lag];
  return (even + odd) / Math.ceil(count / every);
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
export function lengths(...[x, y, z]: Axes): Float32Array {
  const result = new Float32Array(x.length);
  for (let i = 0; i < x.length; i++) result[i] = Math.sqrt(x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
  return result;
}

/** The part of each reading that lies along a direction. */
export function along([x, y, z]: Axes, direction: Vector): Float32Array {
  const [dx, dy, dz] = direction;
  const result = new Float32Array(x.length);
  for (let i = 0; i < x.length; i++) result[i] = dx * x[i] + dy * y[i] + dz * z[i];
  return result;
}

/** The dot product of two stretches of floats. Most of the check's time goes here, so it adds on four lanes. */
export function dot(a: Float32Array, b: Float32Array, length = a.length, fromA = 0, fromB = 0): number {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let i = fromA;
  let j = fromB;
  for (const end = fromA + length - 3; i < end; i += 4, j += 4) {
    first += a[i] * b[j];
    second += a[i + 1] * b[j + 1];
    third += a[i + 2] * b[j + 2];
    fourth += a[i + 3] * b[j + 3];
  }
  for (; i < fromA + length; i++, j++) first += a[i] * b[j];
  return first + second + third + fourth;
}

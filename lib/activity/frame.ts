import {
  along,
  AXES,
  cross,
  inner,
  lengthOf,
  meanProduct,
  scaled,
  vectorOf,
  type Axes,
  type Vector,
} from './vectors.ts';

/** Up, forward and to the left, in the device's axes. */
export type Frame = [Vector, Vector, Vector];

/** How much the sway that keeps time with the bounce counts, against all sway. */
const IN_STEP = 3;

/**
 * The wearer's axes, found from the motion itself, so that they turn with the device. `motion` is acceleration
 * without its mean. Up is against gravity; where gravity was removed, it is where the motion is strongest.
 */
export function bodyFrame(motion: Axes, gravity: Vector | undefined): Frame {
  const up = gravity ? scaled(gravity, 1 / lengthOf(gravity)) : strongestDirection(motion);
  const rough = cross(up, Math.abs(up[0]) < 0.7 ? [1, 0, 0] : [0, 1, 0]);
  const first = scaled(rough, 1 / lengthOf(rough));
  const second = cross(up, first);
  const [bounce, x, y] = [up, first, second].map((direction) => along(motion, direction));

  // A body rocks forward once a step, in time with its bounce, and sideways only once a stride.
  const power = meanProduct(bounce, bounce) + 1e-12;
  const together = [x, y].map((sway) => meanProduct(bounce, sway));
  const after = [x, y].map((sway) => (meanProduct(bounce, sway, 2) - meanProduct(sway, bounce, 2)) / 2);
  const spread = (a: number, b: number) =>
    meanProduct([x, y][a], [x, y][b]) + (IN_STEP * (together[a] * together[b] + after[a] * after[b])) / power;
  const angle = Math.atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const sign = cos * after[0] + sin * after[1] < 0 ? -1 : 1;
  const forward = vectorOf((axis) => sign * (cos * first[axis] + sin * second[axis]));
  return [up, forward, cross(up, forward)];
}

/** The first principal axis, pointing the way of the sharpest peaks: a footfall pushes up. */
function strongestDirection(motion: Axes): Vector {
  let rows = AXES.map((row) => vectorOf((column) => meanProduct(motion[row], motion[column])));
  // Squaring the covariance again and again leaves only that axis.
  for (let round = 0; round < 10; round++) {
    const trace = rows[0][0] + rows[1][1] + rows[2][2];
    if (trace === 0) return [0, 0, 1];
    const unit = rows.map((row) => scaled(row, 1 / trace));
    rows = unit.map((row) => vectorOf((column) => inner(row, unit[column])));
  }
  const axis = rows.reduce((best, row) => (lengthOf(row) > lengthOf(best) ? row : best));
  const skew = along(motion, axis).reduce((sum, value) => sum + value ** 3, 0);
  return scaled(axis, (skew < 0 ? -1 : 1) / lengthOf(axis));
}

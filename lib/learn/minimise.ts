/** Gives the loss at a point, and writes its slope there into the gradient, which starts as zeros. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

const MEMORY = 10;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

function addScaled(target: Float64Array, scale: number, source: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += scale * source[i];
}

/** The lowest point of a smooth convex function, by L-BFGS from the origin. */
export function minimise(objective: Objective, size: number, maxSteps = 300, tolerance = 1e-6): Float64Array {
  const at = (point: Float64Array) => {
    const gradient = new Float64Array(size);
    return { point, gradient, loss: objective(point, gradient) };
  };
  const history: Array<{ move: Float64Array; change: Float64Array; curvature: number }> = [];
  let here = at(new Float64Array(size));
  for (let step = 0; step < maxSteps && here.gradient.some((slope) => Math.abs(slope) > tolerance); step++) {
    const { point, gradient, loss } = here;
    let direction = gradient.map((slope) => -slope);
    const weights = history.map(({ move, change, curvature }) => {
      const weight = dot(move, direction) / curvature;
      addScaled(direction, -weight, change);
      return weight;
    });
    const scale = history[0] ? history[0].curvature / dot(history[0].change, history[0].change) : 1;
    direction = direction.map((value) => value * scale);
    for (let i = history.length - 1; i >= 0; i--) {
      const { move, change, curvature } = history[i];
      addScaled(direction, weights[i] - dot(change, direction) / curvature, move);
    }

    const descent = dot(gradient, direction);
    for (let length = 1; ; length /= 2) {
      if (length < 1e-10) return point;
      here = at(point.map((value, i) => value + length * direction[i]));
      if (here.loss <= loss + 1e-4 * length * descent) break;
    }
    const move = here.point.map((value, i) => value - point[i]);
    const change = here.gradient.map((slope, i) => slope - gradient[i]);
    const curvature = dot(move, change);
    if (curvature > 0) history.unshift({ move, change, curvature });
    history.length = Math.min(history.length, MEMORY);
  }
  return here.point;
}

import { deviation, mean } from './summary.ts';

export interface NumericErrors {
  rmse: number;
  meanAbsoluteError: number;
  r2: number;
}

export function errorsOf(truth: ArrayLike<number>, predicted: ArrayLike<number>): NumericErrors {
  const misses = Float64Array.from(truth, (value, i) => Math.abs(value - predicted[i]));
  const meanSquare = mean(misses.map((miss) => miss ** 2));
  return {
    rmse: Math.sqrt(meanSquare),
    meanAbsoluteError: mean(misses),
    r2: 1 - meanSquare / deviation(truth) ** 2,
  };
}

import { Refusal } from '../lib/refusal.ts';
import type { EvaluateOptions } from './evaluate.ts';
import type { TrainOptions } from './train.ts';

export async function trainTable(_data: string, { profile }: TrainOptions): Promise<void> {
  throw new Refusal(`There is no profile "${profile}" to train.`);
}

export async function evaluateTable(_data: string, { profile }: EvaluateOptions): Promise<void> {
  throw new Refusal(`There is no profile "${profile}" to evaluate.`);
}

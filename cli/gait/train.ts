import type { Loss } from '../../lib/gait/training/losses.ts';
import { trainGait } from '../../lib/gait/training/train.ts';
import type { TrainOptions } from '../train.ts';

const STEPS = 100;

export async function trainSignature(
  data: string,
  { out, seed, steps = STEPS, loss, json }: TrainOptions & { loss?: Loss },
): Promise<void> {
  const model = await trainGait(data, out, { seed, steps, loss: loss ?? 'margin' });
  console.log(json ? JSON.stringify({ model, out }) : `Wrote ${model} to ${out}.`);
}

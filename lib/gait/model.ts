import { z } from 'zod';
import { dot } from '../learn/minimise.ts';
import { architectureSchema } from '../learn/network/architecture.ts';
import { decodeWeights, type Weights } from '../learn/network/weights.ts';
import { readManifest, readWeights, unlessDamaged } from '../models/folder.ts';
import { packagePath } from '../package.ts';
import { Refusal } from '../refusal.ts';
import { cuesOf, readerOf } from './print.ts';
import type { Stride } from './strides/stride.ts';

const fusionSchema = z.object({ weights: z.array(z.number()), intercept: z.number() });
export type Fusion = z.infer<typeof fusionSchema>;

const descriptionSchema = z.object({
  id: z.string(),
  architecture: architectureSchema,
  /** Without a gyroscope, and with one. */
  fusions: z.tuple([fusionSchema, fusionSchema]),
});
export type Description = z.infer<typeof descriptionSchema>;

export interface GaitModel {
  id: string;
  /** The log of how much likelier the two strides are if they are one person's than if they are two people's. */
  similarity(a: Stride, b: Stride): number;
  /** Of unit length, and read without rotation, so that any two can be compared. */
  embedding(stride: Stride): Float32Array;
  /** The chance of each placement. */
  placements(stride: Stride): Float32Array;
}

export function gaitModelOf({ id, architecture, fusions }: Description, weights: Weights): GaitModel {
  const read = readerOf(architecture, weights);
  return {
    id,
    similarity(a, b) {
      const gyroscope = a.gyroscope && b.gyroscope;
      const fusion = fusions[Number(gyroscope)];
      return fusion.intercept + dot(fusion.weights, cuesOf(read(a, gyroscope), read(b, gyroscope)));
    },
    embedding: (stride) => read(stride, false).embedding,
    placements: (stride) => read(stride, stride.gyroscope).placements,
  };
}

export async function loadGaitModel(dir = packagePath('models/gait')): Promise<GaitModel> {
  const manifest = await readManifest(dir);
  if (manifest.kind !== 'gait') {
    throw new Refusal(`${dir} holds no gait model. Name a folder that \`train --profile gait\` wrote.`);
  }
  const weights = await readWeights(dir, manifest);
  return unlessDamaged(dir, () => gaitModelOf(descriptionSchema.parse(manifest), decodeWeights(weights)));
}

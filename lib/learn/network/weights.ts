import { z } from 'zod';

export interface Weight {
  shape: number[];
  values: Float32Array;
}

/** A network's numbers by name, apart from any back end. */
export type Weights = Record<string, Weight>;

const headerSchema = z.record(
  z.string(),
  z.object({ dtype: z.literal('F32'), shape: z.array(z.int()), data_offsets: z.tuple([z.int(), z.int()]) }),
);

export function mapWeights<T>(
  weights: Weights,
  change: (weight: Weight, name: string) => T,
): Record<string, T> {
  return Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, change(weight, name)]));
}

/** In the safetensors format, which other frameworks read too. */
export function encodeWeights(weights: Weights): Buffer {
  let offset = 0;
  const json = JSON.stringify(
    mapWeights(weights, ({ shape, values }) => ({
      dtype: 'F32',
      shape,
      data_offsets: [offset, (offset += values.byteLength)],
    })),
  );
  const header = Buffer.from(json.padEnd(Math.ceil(json.length / 8) * 8));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  const data = Object.values(weights).map(({ values }) =>
    Buffer.from(values.buffer, values.byteOffset, values.byteLength),
  );
  return Buffer.concat([length, header, ...data]);
}

export function decodeWeights(bytes: Buffer): Weights {
  const start = 8 + Number(bytes.readBigUInt64LE());
  const header = headerSchema.parse(JSON.parse(bytes.toString('utf8', 8, start)));
  const weights: Weights = {};
  for (const [name, { shape, data_offsets: offsets }] of Object.entries(header)) {
    const values = new Float32Array(
      new Uint8Array(bytes.subarray(start + offsets[0], start + offsets[1])).buffer,
    );
    if (values.length !== shape.reduce((size, side) => size * side, 1))
      throw new Error(`${name} is cut short`);
    weights[name] = { shape, values };
  }
  return weights;
}

import avro from 'avsc';
import { pooled } from '../lib/signal/floats.ts';
import { schemas } from './files.ts';
import type { AnyRecord } from './records.ts';

/** Little-endian floats in a bytes field: several times faster than an Avro array. */
function packed(Floats: Float32ArrayConstructor | Float64ArrayConstructor) {
  return class extends avro.types.LogicalType {
    override _toValue(floats: Float32Array | Float64Array) {
      return Buffer.from(floats.buffer, floats.byteOffset, floats.byteLength);
    }
    override _fromValue(bytes: Buffer) {
      // Copied, because the bytes need not be aligned.
      const floats = pooled<Float32Array | Float64Array>(Floats, bytes.length / Floats.BYTES_PER_ELEMENT);
      new Uint8Array(floats.buffer, floats.byteOffset, floats.byteLength).set(bytes);
      return floats;
    }
  };
}

const options = {
  registry: {},
  logicalTypes: { float32s: packed(Float32Array), float64s: packed(Float64Array) },
};

const codecs = schemas.map((schema) => ({
  id: schema.id,
  name: schema.name,
  // avsc's own schema type knows nothing of our attributes.
  type: avro.Type.forSchema(schema as avro.Schema, options),
}));
const byName = new Map(codecs.map((codec) => [codec.name, codec]));
const byId = new Map(codecs.map((codec) => [codec.id, codec]));

const HEADER_BYTES = 5;
let scratch = Buffer.alloc(1 << 16);

/** Frames a record as Confluent's tools expect: a zero byte, the schema id, then Avro. */
export function encode(record: AnyRecord): Buffer {
  const { id, type } = byName.get(record.type)!;
  const end = type.encode(record, scratch, HEADER_BYTES);
  if (end < 0) {
    scratch = Buffer.alloc(2 * (scratch.length - end));
    return encode(record);
  }
  scratch.writeUInt32BE(id!, 1);
  return Buffer.from(scratch.subarray(0, end));
}

export function decode(bytes: Buffer): AnyRecord {
  const codec = bytes.length >= HEADER_BYTES && bytes[0] === 0 && byId.get(bytes.readUInt32BE(1));
  if (!codec) throw new Error('The record does not start with a known schema id.');
  const record = codec.type.fromBuffer(bytes.subarray(HEADER_BYTES));
  record.type = codec.name;
  return record;
}

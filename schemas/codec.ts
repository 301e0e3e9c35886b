import avro from 'avsc';
import { pooled } from '../lib/signal/floats.ts';
import { schemas } from './files.ts';
import type { AnyRecord } from './records.ts';
import { readReleased, resolverOf } from './released.ts';

/** Little-endian floats in a bytes field: several times faster than an Avro array. */
function packed(Floats: Float32ArrayConstructor | Float64ArrayConstructor) {
  return class extends avro.types.LogicalType {
    override _toValue(floats: Float32Array | Float64Array) {
      return Buffer.from(floats.buffer, floats.byteOffset, floats.byteLength);
    }
    override _resolve(old: avro.Type) {
      return old.typeName === 'bytes' ? this._fromValue : undefined;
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

export const codecs = schemas.map((schema) => ({
  id: schema.id,
  name: schema.name,
  table: schema.table,
  // avsc's own schema type knows nothing of our attributes.
  type: avro.Type.forSchema(schema as avro.Schema, options),
}));

interface Reader {
  name: string;
  type: avro.Type;
  resolver?: avro.Resolver;
}

const byName = new Map(codecs.map((codec) => [codec.name, codec]));
const byId = new Map<number | undefined, Reader>(codecs.map((codec) => [codec.id, codec]));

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
  const id = bytes.length >= HEADER_BYTES && bytes[0] === 0 ? bytes.readUInt32BE(1) : -1;
  const reader = byId.get(id) ?? retiredReaders().get(id);
  if (!reader) throw new Error('The record does not start with a known schema id.');
  const record = reader.type.fromBuffer(bytes.subarray(HEADER_BYTES), reader.resolver);
  record.type = reader.name;
  return record;
}

let retired: Map<number, Reader> | undefined;

/** Readers for what earlier releases stored under ids that are no longer written. */
function retiredReaders(): Map<number, Reader> {
  return (retired ??= new Map(
    readReleased()
      .filter(({ id }) => !byId.has(id))
      .map((old) => {
        const current = byName.get(old.name)!;
        return [old.id, { ...current, resolver: resolverOf(old, current.type) }];
      }),
  ));
}

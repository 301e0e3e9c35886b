import avro from 'avsc';
import { pooledCopy } from '../lib/motion/signal/floats.ts';
import { textAt } from '../lib/platform/text.ts';
import { schemas } from './files.ts';
import type { AnyRecord } from './records.ts';
import { readReleased, resolverOf } from './released.ts';

/** avsc's place in the bytes that it reads. */
interface Tap {
  buf: Buffer;
  pos: number;
  readLong(): number;
  writeLong(value: number): void;
}

/** The place of the next field's bytes, which the tap moves past. avsc notices a length that runs past the end. */
function skipField(tap: Tap): number {
  const length = tap.readLong();
  if (length < 0) throw new Error('A field has a negative length.');
  return (tap.pos += length) - length;
}

class Text extends avro.types.StringType {
  _read(tap: Tap) {
    const from = skipField(tap);
    return tap.pos > tap.buf.length ? '' : textAt(tap.buf, from, tap.pos);
  }
}

/** Little-endian floats in a bytes field: several times faster than an Avro array. */
function packed(Floats: Float32ArrayConstructor | Float64ArrayConstructor) {
  /** Copied, because the bytes need not be aligned. */
  function floatsOf(bytes: Uint8Array) {
    if (bytes.length % Floats.BYTES_PER_ELEMENT) throw new Error('A field of floats has bytes left over.');
    return pooledCopy<Float32Array | Float64Array>(Floats, bytes);
  }
  return class extends avro.types.LogicalType {
    override _toValue(floats: Float32Array | Float64Array) {
      return Buffer.from(floats.buffer, floats.byteOffset, floats.byteLength);
    }
    override _resolve(old: avro.Type) {
      return old.typeName === 'bytes' ? floatsOf : undefined;
    }
    override _fromValue(bytes: Buffer) {
      return floatsOf(bytes);
    }
    // These two do without the copies and the Buffers that avsc would make.
    _read(tap: Tap) {
      const from = skipField(tap);
      const { buffer, byteOffset, length } = tap.buf;
      return floatsOf(new Uint8Array(buffer, byteOffset + from, Math.min(tap.pos, length) - from));
    }
    _write(tap: Tap, { buffer, byteOffset, byteLength }: Float32Array | Float64Array) {
      tap.writeLong(byteLength);
      if ((tap.pos += byteLength) <= tap.buf.length)
        tap.buf.set(new Uint8Array(buffer, byteOffset, byteLength), tap.pos - byteLength);
    }
  };
}

const options = {
  registry: { string: new Text() },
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
const SLAB_BYTES = 64 << 10;
/** Records are written one after the other, and stay where they are. */
let slab = Buffer.alloc(SLAB_BYTES);
let used = 0;

/** Frames a record as Confluent's tools expect: a zero byte, the schema id, then Avro. */
export function encode(record: AnyRecord): Buffer {
  const { id, type } = byName.get(record.type)!;
  // Writes past the end would make V8 compile all of avsc for them.
  if (slab.length - used < SLAB_BYTES / 8) [slab, used] = [Buffer.allocUnsafeSlow(SLAB_BYTES), 0];
  const start = used;
  const end = type.encode(record, slab, start + HEADER_BYTES);
  if (end < 0) {
    // The end is then the number of bytes that are lacking.
    [slab, used] = [Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, slab.length - start - end)), 0];
    return encode(record);
  }
  slab[start] = 0;
  slab.writeUInt32BE(id!, start + 1);
  used = end;
  return slab.subarray(start, end);
}

export function decode(bytes: Buffer): AnyRecord {
  const id = bytes.length >= HEADER_BYTES && bytes[0] === 0 ? bytes.readUInt32BE(1) : -1;
  const reader = byId.get(id) ?? retiredReaders().get(id);
  if (!reader) throw new Error('The record does not start with a known schema id.');
  const record = reader.type.fromBuffer(bytes.subarray(HEADER_BYTES), reader.resolver);
  record.type = reader.name;
  return record;
}

/** A record that is to stay in memory for long, as one small object. Its own would take three times as much. */
export const compact = (record: AnyRecord): string => encode(record).toString('latin1');

export const expand = <Kept extends AnyRecord>(kept: string): Kept =>
  decode(Buffer.from(kept, 'latin1')) as Kept;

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

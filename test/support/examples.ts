import { schemas, type RecordSchema, type Schema } from '../../schemas/files.ts';
import type { AnyRecord, RecordOf } from '../../schemas/records.ts';

const SCALARS: Record<string, unknown> = { int: 3, long: 1_700_000_000_000, double: 0.25, boolean: true };
const named = new Map<string, RecordSchema>();

function valueOf(schema: Schema, name: string): unknown {
  if (Array.isArray(schema)) return valueOf(schema[1], name);
  if (schema === 'string') return name;
  if (schema === 'bytes') return Buffer.from(name);
  if (typeof schema === 'string') return SCALARS[schema] ?? valueOf(named.get(schema)!, name);
  switch (schema.type) {
    case 'string':
      return schema.oneOf[0];
    case 'bytes':
      return schema.logicalType === 'float32s' ? Float32Array.of(0.5, 2) : Float64Array.of(0.5, 2);
    case 'array':
      return [valueOf(schema.items, name)];
    case 'map':
      return { key: valueOf(schema.values, name) };
    default:
      named.set(schema.name, schema);
      return Object.fromEntries(schema.fields.map((field) => [field.name, valueOf(field.type, field.name)]));
  }
}

const examples = new Map(schemas.map((schema) => [schema.name, valueOf(schema, '') as object]));

/** A record with every field filled in, for tests that care about a few of them. */
export function exampleOf<Type extends AnyRecord['type']>(type: Type, fields: Partial<RecordOf<Type>> = {}) {
  return { ...examples.get(type), type, ...fields } as RecordOf<Type>;
}

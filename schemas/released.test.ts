import avro from 'avsc';
import { isDeepStrictEqual } from 'node:util';
import { expect, test, vi } from 'vitest';
import { codecs } from './codec.ts';
import { readReleased, resolverOf, type Released } from './released.ts';

type Current = Pick<(typeof codecs)[number], 'id' | 'name' | 'table' | 'type'>;

/** What today's schemas would break for those who have stored a released one. */
function breach(old: Released, current: Current[]): string | undefined {
  const successor = current.find(({ name }) => name === old.name);
  const holder = current.find(({ id }) => id === old.id);
  if (!successor) return `${old.name} is gone, but stored records have it.`;
  if (holder && !isDeepStrictEqual(holder.type.schema(), old.schema))
    return `${holder.name} is not what was released under the id ${old.id}. Give it a new id.`;
  if (old.table && !isDeepStrictEqual(old.table, successor.table)) return `${old.name} has left its table.`;
  try {
    resolverOf(old, successor.type);
  } catch (error) {
    return `${old.name} cannot read its records of id ${old.id}: ${String(error)}. A new field needs a default.`;
  }
  // Avro reads a long as a double, but InfluxDB refuses a field that changes its type.
  const retyped = (old.table ? old.schema.fields : []).find(({ name, type }) => {
    const now = successor.type.field(name)?.type.typeName;
    return ['int', 'long'].includes(type) && ['float', 'double'].includes(now);
  });
  return retyped && `${old.name}.${retyped.name} has another type in InfluxDB. Give it a new name.`;
}

test('the schemas read all that any release has stored', () => {
  const released = readReleased();
  expect(released.length).toBeGreaterThan(20);
  expect(released.flatMap((old) => breach(old, codecs) ?? [])).toEqual([]);
});

const steps = { name: 'steps', type: 'int' };
const table = { name: 'days', topic: 'ledger', time: 'steps', key: [] };
const day = (id: number, fields: object[], more = {}): Current => {
  const type = avro.Type.forSchema({ type: 'record', name: 'Day', fields } as avro.Schema);
  return { id, name: 'Day', table, type, ...more };
};

test.for([
  ['no change', day(1, [steps]), 'fine'],
  ['a field with a default, under a new id', day(2, [steps, { name: 'n', type: 'int', default: 0 }]), 'fine'],
  ['the same under the old id', day(1, [steps, { name: 'n', type: 'int', default: 0 }]), 'a new id'],
  ['a field without a default', day(2, [steps, { name: 'n', type: 'int' }]), 'needs a default'],
  ['a number made text', day(2, [{ ...steps, type: 'string' }]), 'cannot read'],
  ['a stored integer made a double', day(2, [{ ...steps, type: 'double' }]), 'InfluxDB'],
  ['another key', day(1, [steps], { table: { ...table, key: ['device'] } }), 'its table'],
  ['another name', day(1, [steps], { name: 'Night' }), 'is gone'],
] as const)('the check judges %s', ([, changed, complaint]) => {
  const { type, ...old } = day(1, [steps]);
  expect(breach({ ...old, id: 1, schema: type.schema() }, [changed]) ?? 'fine').toContain(complaint);
});

test('a record under a retired id is read as its successor', async () => {
  const current = codecs.find(({ name }) => name === 'Samples')!.type.schema() as avro.schema.RecordType;
  const schema = { ...current, fields: current.fields.filter(({ name }) => name !== 'enrolment') };
  vi.resetModules();
  vi.doMock('./released.ts', () => ({
    resolverOf,
    readReleased: () => [{ id: 255, name: 'Samples', schema }],
  }));
  const { decode } = await import('./codec.ts');

  const series = { channels: ['ax'], times: Float64Array.of(5), values: Float32Array.of(0.5) };
  const packed = {
    ...series,
    times: Buffer.from(series.times.buffer),
    values: Buffer.from(series.values.buffer),
  };
  const body = avro.Type.forSchema(schema).toBuffer({
    user: 'u',
    device: 'd',
    profile: 'p',
    series: [packed],
  });
  expect(decode(Buffer.concat([Buffer.of(0, 0, 0, 0, 255), body]))).toMatchObject({
    type: 'Samples',
    enrolment: null,
    series: [series],
  });
});

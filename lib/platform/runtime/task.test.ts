import fc from 'fast-check';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { describe, expect, it } from 'vitest';
import { decode, encode } from '../../../schemas/codec.ts';
import { flow } from '../../../services/host/flow.ts';
import { OversizedEntry } from '../log/log.ts';
import { Random } from '../../learn/random.ts';
import { MemoryRun } from '../../../services/host/memory-run.ts';
import { Chain } from './chain.ts';
import { Metrics } from './metrics.ts';
import { isRepeat } from './repeats.ts';
import { BadRecord } from './stage.ts';
import { runTask } from './task.ts';
import { stageTask } from '../../../services/host/stage-task.ts';

const note = (user, id) => ({ type: 'Enrol', user, id });

/** The stage that fails on a note of a bug. */
let bugIn;

/** Counts each user's notes, and reports the count at once and again after five quiet seconds. */
const counter = (name, input, output) => ({
  name,
  input,
  outputs: [output],
  on: {
    Enrol({ user, id }, { state, send, now }) {
      if (id === 'poison') {
        send(output, note(user, 'half done'));
        throw new BadRecord('poisoned');
      }
      state.set(user, (state.get(user) ?? 0) + 1);
      state.wakeAt(user, now + 5000);
      if (id.startsWith('bug') && name === bugIn)
        throw id === 'bug' ? new TypeError('A bug.') : new BadRecord('Too late.');
      if (id === 'unencodable') send('outcomes', note(user, 7));
      send(output, note(user, `${id} ${name}=${state.get(user)}`));
    },
  },
  wake: (user, { send }) => send(output, note(user, `${name} quiet`)),
});
const stages = [
  counter('first', 'samples', 'movement'),
  counter('left', 'movement', 'findings'),
  counter('right', 'movement', 'findings'),
  counter('last', 'findings', 'ledger'),
];

const metrics = new Metrics();

/** A task on a log that the test drives: `restart` is a crash, which keeps only the checkpoint. */
async function drive(entries, beforeAppend = async (_outputs) => {}) {
  const appended = [];
  const saved = { offset: 0, state: new Map() };
  const taskOptions = { checkpointMs: 1e9, batchMs: 0, setAside: [] };
  let open, stop, ready;
  const log = {
    partitions: 1,
    append: (outputs) => beforeAppend(outputs).then(() => appended.push(...outputs)),
    consume: async (_task, _topic, opener) => (
      (open = opener),
      { stop() {}, lag: () => 0, healthy: () => true }
    ),
  };
  const host = {
    log,
    metrics,
    logger: pino({ level: 'silent' }),
    flow,
    taskOptions,
    readyWhen: (_name, check) => (ready = check),
    onStop: (step) => (stop = step),
  };
  await runTask(stageTask('task', stages, host), host);
  await stop();
  async function checkpoint(offset, changes) {
    saved.offset = offset;
    for (const [key, value] of changes) {
      if (value) saved.state.set(key, value);
      else saved.state.delete(key);
    }
  }
  let reader, offset;
  const restart = () => (
    (reader = open({ partition: 0, snapshot: new Map(saved.state), checkpoint })),
    (offset = saved.offset)
  );
  restart();
  return {
    restart,
    ready,
    taskOptions,
    checkpoint: () => reader.finish(),
    done: () => offset >= entries.length,
    read: (count) => reader.read(entries.slice(offset, (offset += count))),
    /** Those of the first stage, and then those of the stages that trail it. */
    async outputs() {
      await reader.finish();
      const positions = new Map();
      return appended
        .filter(({ source }) => !isRepeat(positions, source))
        .toSorted((a, b) => a.source.stream.localeCompare(b.source.stream))
        .map(({ value }) => decode(value));
    },
  };
}

const entriesOf = (records) =>
  records.map((record, offset) => {
    const value = Buffer.isBuffer(record) ? record : encode(record);
    return { topic: 'samples', partition: 0, offset, key: record.user ?? '', time: 1000 * offset, value };
  });

describe('a task', () => {
  it('gives the outputs of a calm run, whatever the batches and crashes', async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer(), async (seed) => {
        const random = new Random(seed);
        const kinds = [
          () => ({ type: 'Tick' }),
          (i) => note(random.pick(['a', 'b', 'c']), random.chance(0.1) ? 'poison' : `n${i}`),
          () =>
            random.chance(0.8)
              ? note('a', 'n')
              : random.pick([{ type: 'Erase', user: 'b', id: 'e' }, Buffer.from('junk')]),
        ];
        const entries = entriesOf(Array.from({ length: 60 }, (_, i) => random.pick(kinds)(i)));
        const calm = await drive(entries);
        await calm.read(entries.length);

        const stormy = await drive(entries);
        while (!stormy.done()) {
          await stormy.read(1 + random.below(8));
          if (random.chance(0.4)) await stormy.checkpoint();
          if (random.chance(0.3)) stormy.restart();
        }
        expect(await stormy.outputs()).toEqual(await calm.outputs());
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('reads on while its later stages are held up, and checkpoints nothing that they failed to send', async () => {
    let refuse;
    const held = new Promise((_, reject) => (refuse = reject));
    let isBroken = true;
    const entries = entriesOf([note('a', 'one'), note('a', 'two')]);
    const task = await drive(entries, async ([{ topic }]) => topic === 'ledger' && isBroken && held);
    await task.read(1);
    await task.read(1);
    const checkpoint = task.checkpoint();
    refuse(new Error('The disk is full.'));
    await expect(checkpoint).rejects.toThrow('The disk is full.');

    isBroken = false;
    task.restart();
    await task.read(2);
    expect(await task.outputs()).toHaveLength(4);
  });

  it('reads no further once the later stages of all its partitions together are far behind', async () => {
    let letGo;
    const held = new Promise((resolve) => (letGo = resolve));
    const entries = entriesOf(Array.from({ length: 8000 }, () => note('a', 'one')));
    const hold = async ([{ topic }]) => topic === 'ledger' && held;
    const [first, second] = [await drive(entries, hold), await drive(entries, hold)];
    await first.read(8000);
    const reading = second.read(8000);
    expect(await Promise.race([reading, sleep(200, 'waits')])).toBe('waits');
    letGo();
    await reading;
  });

  it('names the input whose output is too large for its topic', async () => {
    const task = await drive(entriesOf([note('a', 'one'), note('a', 'two')]), async (outputs) => {
      throw new OversizedEntry(outputs.at(-1), 10);
    });
    await expect(task.read(2).then(task.checkpoint)).rejects.toThrow('over the limit');
    expect(task.ready).toThrow('stopped at the input task/0/1');
  });

  it('makes counted dead letters of what it cannot read or process, and goes on', async () => {
    metrics.deadLetters.reset();
    const task = await drive(entriesOf([Buffer.from('junk'), note('a', 'poison'), note('a', 'good')]));
    await task.read(3);
    const [junk, poison, ...rest] = await task.outputs();
    expect(junk).toMatchObject({ type: 'DeadLetter', stage: 'task', record: Buffer.from('junk') });
    expect(poison).toMatchObject({
      stage: 'first',
      topic: 'samples',
      error: 'poisoned',
      record: encode(note('a', 'poison')),
    });
    expect(rest.map(({ id }) => id)).toEqual(['good first=1 left=1 last=1', 'good first=1 right=1 last=2']);
    expect((await metrics.deadLetters.get()).values.map(({ value }) => value).filter(Boolean)).toEqual([
      1, 1,
    ]);
  });

  it.for([
    { id: 'bug', stage: 'first', says: 'The stage first failed on a record of the type Enrol: A bug.' },
    { id: 'bug', stage: 'last', says: 'The stage last failed on a record of the type Enrol: Too late.' },
    { id: 'bug after a change', stage: 'first', says: 'Too late.' },
    { id: 'unencodable', stage: '', says: 'Its output of the type Enrol cannot be encoded' },
  ])(
    'stops at $id in $stage, keeps none of its changes, and goes on once it is set aside',
    async ({ id, stage, says }) => {
      bugIn = stage;
      const task = await drive(
        entriesOf([Buffer.from('junk'), note('a', 'one'), note('a', id), note('a', 'two')]),
      );
      await expect(task.read(4).then(task.checkpoint)).rejects.toThrow(says);
      task.restart();
      await task.read(2);
      await task.checkpoint();
      expect(task.ready).toThrow('stopped at the input task/0/2');

      task.taskOptions.setAside.push('task/0/2');
      await task.read(2);
      const outputs = await task.outputs();
      expect(outputs).toContainEqual(expect.objectContaining({ error: 'The operator set it aside.' }));
      expect(outputs.at(-1).id).toBe('two first=2 right=2 last=4');
      expect(task.ready).not.toThrow();
    },
  );
});

describe('a chain', () => {
  it('can pause after each timer of one tick', () => {
    const woken = [];
    const stage = { ...counter('first', 'samples', 'movement'), wake: (user) => woken.push(user) };
    const chain = new Chain(flow, [stage], {});
    chain.process(['a', 'b', 'c'].map((user) => ({ record: note(user, 'one'), time: 0 })));
    const steps = chain.steps([{ record: { type: 'Tick' }, time: 5000 }]);
    expect(Array.from(steps, () => woken.length).slice(0, 3)).toEqual([1, 2, 3]);
  });

  it('wakes a stage by the time of the log', () => {
    const run = new MemoryRun([stages[0]]).push(note('a', 'n'), 0);
    expect(run.advance(4000).take('Enrol')).toEqual([note('a', 'n first=1')]);
    expect(run.advance(60_000).take('Enrol')).toEqual([note('a', 'first quiet')]);
  });

  it('erases a user in every stage, with their timers, and passes the erasure on once', () => {
    const run = new MemoryRun(stages).push(note('a', 'n'));
    run.take('Enrol');
    run.push({ type: 'Erase', user: 'a', id: 'e' }).settle();
    expect(run.take('Erase')).toHaveLength(1);
    expect(run.push(note('a', 'n')).take('Enrol')[0]).toEqual(note('a', 'n first=1 left=1 last=1'));
  });
});

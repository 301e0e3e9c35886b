import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { decode, encode } from '../../schemas/codec.ts';
import type { DeadLetter } from '../../schemas/records.ts';
import type { Change, Changes, Entry, Lease, NewEntry, Reader, Snapshot, Topic } from '../log/log.ts';
import { messageOf } from '../refusal.ts';
import { SECOND } from '../time.ts';
import { Chain, type Input, type Observer, type Output } from './chain.ts';
import { isRepeat, type Positions } from './repeats.ts';
import { unwrapped, withResends } from './resend.ts';
import { destinationsOf } from './routing.ts';
import type { Runtime } from './service.ts';
import type { AnyStage } from './stage.ts';

/** A task's work on one partition. When it throws, it is dropped and opened again from the checkpoint. */
export interface Worker {
  /** Gives the outputs in the order of their inputs. */
  process(inputs: Input[]): Output[] | Promise<Output[]>;
  /** The state that changed, as it stands now. It is read bit by bit, while `process` goes on. */
  freezeChanges?(): Iterable<Change>;
}

export interface Task {
  name: string;
  input: Topic;
  open(snapshot: Snapshot): Worker;
}

type Host = Pick<Runtime, 'settings' | 'logger' | 'metrics' | 'log' | 'readyWhen' | 'onStop'>;

const PROGRESS_KEY = 'progress';
const FULL_BATCH = 100;
/** A checkpoint serialises for this long at a time. */
const SLICE_MS = 3;

/** Runs a task on its share of the partitions until the process stops. */
export async function runTask(task: Task, host: Host): Promise<void> {
  const subscription = await host.log.consume(
    task.name,
    task.input,
    (lease) => new Recovering(task, lease, host),
  );
  host.metrics.deadLetters.inc({ stage: task.name }, 0);
  const gauging = setInterval(() => host.metrics.lag.set({ stage: task.name }, subscription.lag()), SECOND);
  host.readyWhen(task.name, () => {
    if (!subscription.healthy()) throw new Error(`cannot work on ${task.input}`);
  });
  host.onStop(() => {
    clearInterval(gauging);
    return subscription.stop();
  });
}

/** The task that runs these stages as one chain. */
export function stageTask(name: string, stages: AnyStage[], host: Host): Task {
  const { metrics } = host;
  const observer: Observer = {
    handled(stage, received, sent) {
      metrics.received.inc({ stage }, received);
      metrics.sent.inc({ stage }, sent);
    },
    dropped: (stage, reason) => metrics.dropped.inc({ stage, reason }),
    failed(stage, input, error) {
      const record = unwrapped(input.record);
      const entry = {
        topic: stage.input,
        key: 'user' in record ? record.user : '',
        value: encode(record),
        time: input.time,
      };
      return deadLetter(stage.name, entry, error, host);
    },
  };
  return {
    name,
    input: stages[0].input,
    open: (snapshot) => new Chain(withResends(stages), observer, snapshot),
  };
}

function deadLetter(
  stage: string,
  { topic, key, value, time }: Pick<Entry, 'topic' | 'key' | 'value' | 'time'>,
  error: unknown,
  { metrics, logger }: Host,
): DeadLetter {
  metrics.deadLetters.inc({ stage });
  logger.warn({ stage, err: error }, 'A record went to the dead letters.');
  return {
    type: 'DeadLetter',
    user: key,
    stage,
    topic,
    time,
    error: messageOf(error),
    unread: false,
    record: value ?? Buffer.alloc(0),
  };
}

/**
 * The one recovery routine.
 *
 * 1. Drop the inputs that an upstream task repeated, by their source position.
 * 2. Process the rest. Only memory changes, so a crash here leaves nothing.
 * 3. Append the outputs, each with its position. After a crash from here on they are sent again,
 *    with the same positions, and step 1 of the next task drops them.
 * 4. Now and then, checkpoint the changed state and the input offset together. A task that froze
 *    and lost its partition fails here, and cannot overwrite its successor.
 */
class Recovering implements Reader {
  readonly #task: Task;
  readonly #lease: Lease;
  readonly #host: Host;
  readonly #worker: Worker;
  readonly #progress: { now: number; positions: Positions };
  #unsavedOffset: number | undefined;
  #saving: NodeJS.Timeout | undefined;
  #turn = Promise.resolve();
  #checkpointed = Promise.resolve();

  constructor(task: Task, lease: Lease, host: Host) {
    this.#task = task;
    this.#lease = lease;
    this.#host = host;
    this.#worker = task.open(lease.snapshot);
    const progress = lease.snapshot.get(PROGRESS_KEY);
    this.#progress = progress ? deserialize(progress) : { now: 0, positions: new Map() };
    lease.snapshot.clear();
  }

  async read(entries: Entry[]): Promise<void> {
    const { metrics, settings, log } = this.#host;
    const stage = this.#task.name;
    const next = performance.now() + settings.batchMs;
    await this.#inTurn(async () => {
      // 1.
      const fresh = entries.filter(({ source }) => !isRepeat(this.#progress.positions, source));
      if (fresh.length < entries.length)
        metrics.dropped.inc({ stage, reason: 'repeat' }, entries.length - fresh.length);
      // 2.
      const outputs = await this.#process(fresh);
      // 3.
      if (outputs.length > 0) await log.append(this.#entriesOf(outputs, fresh));
      metrics.delay.observe({ stage }, (Date.now() - entries[0].time) / SECOND);
      // 4. By a timer, so that the last inputs before a silence are checkpointed too.
      this.#unsavedOffset = entries.at(-1)!.offset + 1;
      this.#saving ??= setTimeout(
        () => this.finish().catch(() => {}),
        settings.checkpointSeconds * SECOND,
      ).unref();
    });
    // A call of a network or a write to a disk costs as much as dozens of records, so let some gather.
    const early = next - performance.now();
    if (early > 0 && entries.length < FULL_BATCH) await sleep(early);
  }

  finish(): Promise<void> {
    return (this.#checkpointed = this.#checkpointed.then(() => this.#checkpoint()));
  }

  /** Only the freezing of the state takes a turn: batches go on while it is serialised and stored. */
  async #checkpoint(): Promise<void> {
    const changes: Changes = new Map();
    let frozen: Iterable<Change> = [];
    let offset: number | undefined;
    await this.#inTurn(async () => {
      clearTimeout(this.#saving);
      [offset, this.#unsavedOffset, this.#saving] = [this.#unsavedOffset, undefined, undefined];
      if (offset === undefined) return;
      frozen = this.#worker.freezeChanges?.() ?? [];
      changes.set(PROGRESS_KEY, serialize(this.#progress));
    });
    if (offset === undefined) return;
    try {
      let pause = performance.now() + SLICE_MS;
      for (const [key, value] of frozen) {
        changes.set(key, value);
        if (performance.now() > pause) pause = await nextTurn().then(() => performance.now() + SLICE_MS);
      }
      await this.#lease.checkpoint(offset, changes);
    } catch (error) {
      // No later checkpoint would hold these changes, so the task must fail.
      await this.#inTurn(() => Promise.reject(error));
    }
  }

  /** One step at a time. After a failure, memory is ahead of the log, so every later step fails too. */
  #inTurn(step: () => Promise<void>): Promise<void> {
    return (this.#turn = this.#turn.then(() =>
      step().catch((error: unknown) => {
        this.#host.metrics.errors.inc({ stage: this.#task.name });
        throw error;
      }),
    ));
  }

  async #process(entries: Entry[]): Promise<Output[]> {
    const inputs: Input[] = [];
    const origins: number[] = [];
    const unreadable: Output[] = [];
    entries.forEach((entry, origin) => {
      const time = (this.#progress.now = Math.max(this.#progress.now, entry.time));
      try {
        inputs.push({ record: decode(entry.value!), time });
        origins.push(origin);
      } catch (error) {
        const record = { ...deadLetter(this.#task.name, entry, error, this.#host), unread: true };
        unreadable.push({ topic: 'dead-letters', key: entry.key, record, time, origin });
      }
    });
    const outputs = await this.#worker.process(inputs);
    if (unreadable.length === 0) return outputs;
    for (const output of outputs) output.origin = origins[output.origin];
    return [...outputs, ...unreadable].toSorted((a, b) => a.origin - b.origin);
  }

  #entriesOf(outputs: Output[], inputs: Entry[]): NewEntry[] {
    const { partition } = this.#lease;
    const stream = `${this.#task.name}/${partition}`;
    const entries: NewEntry[] = [];
    let ordinal = 0;
    outputs.forEach(({ topic, key, record, time, origin }, i) => {
      ordinal = origin === outputs[i - 1]?.origin ? ordinal + 1 : 0;
      const source = { stream, offset: inputs[origin].offset, ordinal };
      const entry = { topic, key, value: encode(record), time, source };
      const destinations = destinationsOf(outputs[i], partition, this.#host.log);
      if (destinations) for (const each of destinations) entries.push({ ...entry, partition: each });
      else entries.push(entry);
    });
    return entries;
  }
}

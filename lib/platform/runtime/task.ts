import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import type { Logger } from 'pino';
import type { Change, Entry, Lease, Log, NewEntry, OpenReader, Reader, Snapshot, Topic } from '../log/log.ts';
import { clock } from '../clock.ts';
import { OversizedEntry } from '../log/log.ts';
import { messageOf } from '../refusal.ts';
import { joined } from '../slices.ts';
import { SECOND } from '../time.ts';
import type { BackgroundStages } from './background.ts';
import { StageFailure } from './chain.ts';
import type { Disks } from './disk/keeper.ts';
import type { Flow, Input, Output, Refused } from './flow.ts';
import { advance, type LogTime } from './log-time.ts';
import type { Metrics } from './metrics.ts';
import { isRepeat, type Positions } from './repeats.ts';
import type { UserRecord } from './stage.ts';
import { Stoppages } from './stoppages.ts';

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
  /** Brings the rows that its stages keep on disk to the checkpoint, before the rest is opened. */
  openDisks?(lease: Lease): Promise<Disks>;
  open(snapshot: Snapshot, disks?: Disks): Worker;
  /** The later stages, which take some of the worker's outputs. */
  openBackground?(snapshot: Snapshot, disks?: Disks): BackgroundStages;
}

export interface TaskOptions {
  /** The least time between two small batches. */
  batchMs: number;
  checkpointMs: number;
  /** Inputs that go to the dead letters unread, each as `task/partition/offset`. */
  setAside: string[];
  /** Where stages keep their rows on disk. */
  diskFolder: string;
}

/** What a task needs for its work on a partition. */
export interface WorkHost {
  flow: Flow;
  taskOptions: TaskOptions;
  logger: Logger;
  metrics: Metrics;
  log: Pick<Log, 'partitions' | 'append'>;
}

/** What a process gives to its tasks. */
export interface TaskHost extends WorkHost {
  log: Log;
  /** Adds a check to /readyz. It throws to say why the process is not ready. */
  readyWhen(name: string, check: () => void | Promise<void>): void;
  /** Run at an orderly stop, the last added first, once the HTTP server has closed. */
  onStop(stop: () => void | Promise<void>): void;
}

const PROGRESS_KEY = 'progress';
/** Stored entries and checkpoints hold this name, by which repeats are known. */
const BACKGROUND_STREAM = 'trailer';
const FULL_BATCH = 100;

/** Runs a task on its share of the partitions until the process stops. */
export function runTask(task: Task, host: TaskHost): Promise<void> {
  const stoppages = new Stoppages();
  return runReader(task, readerOf(task, host, stoppages), host, stoppages);
}

/** Opens a task on a partition, under the recovery routine. */
export function readerOf(task: Task, host: WorkHost, stoppages: Stoppages): OpenReader {
  function recover(lease: Lease, disks?: Disks): Reader {
    try {
      return new Recovering(task, lease, host, stoppages, disks);
    } catch (error) {
      disks?.close();
      throw error;
    }
  }
  return (lease) => task.openDisks?.(lease).then((disks) => recover(lease, disks)) ?? recover(lease);
}

/** Like `runTask`, for a reader with a recovery routine of its own, such as one that commits to a database. */
export async function runReader(
  { name, input }: Pick<Task, 'name' | 'input'>,
  open: OpenReader,
  host: TaskHost,
  stoppages: Pick<Stoppages, 'reason'> = new Stoppages(),
): Promise<void> {
  const { metrics } = host;
  const subscription = await host.log.consume(name, input, open);
  const stage = { stage: name };
  metrics.deadLetters.inc(stage, 0);
  metrics.errors.inc(stage, 0);
  const gauging = setInterval(() => {
    metrics.lag.set(stage, subscription.lag());
    metrics.stopped.set(stage, stoppages.reason() || !subscription.healthy() ? 1 : 0);
  }, SECOND);
  host.readyWhen(name, () => {
    const reason = stoppages.reason() ?? (subscription.healthy() ? undefined : `cannot work on ${input}`);
    if (reason) throw new Error(reason);
  });
  host.onStop(() => {
    clearInterval(gauging);
    return subscription.stop();
  });
}

/** Counts and logs a refused input, and gives its dead letter. */
export function deadLetter(refused: Refused, { flow, metrics, logger }: WorkHost): UserRecord {
  const { stage, error } = refused;
  metrics.deadLetters.inc({ stage });
  logger.warn({ stage }, `A record went to the dead letters: ${error}`);
  return flow.deadLetterOf(refused);
}

/**
 * The one recovery routine.
 *
 * 1. Drop the inputs that an upstream task repeated, by their source position.
 * 2. Process the rest. Only memory changes, so a crash here leaves nothing. Nor does an unknown error: the task
 *    goes back to its checkpoint, and says that it is stopped until it gets past that input.
 * 3. Append the outputs, each with its position. After a crash from here on they are sent again,
 *    with the same positions, and step 1 of the next task drops them.
 * 4. Now and then, checkpoint the changed state and the input offset together. A task that froze
 *    and lost its partition fails here, and cannot overwrite its successor.
 */
class Recovering implements Reader {
  readonly #task: Task;
  readonly #lease: Lease;
  readonly #host: WorkHost;
  readonly #stoppages: Stoppages;
  readonly #disks: Disks | undefined;
  readonly #worker: Worker;
  readonly #background: BackgroundStages | undefined;
  readonly #progress: LogTime & { positions: Positions };
  #failure: Error | undefined;
  #unsavedOffset: number | undefined;
  #saving: NodeJS.Timeout | undefined;
  #turn = Promise.resolve();
  #checkpointed = Promise.resolve();

  constructor(task: Task, lease: Lease, host: WorkHost, stoppages: Stoppages, disks?: Disks) {
    this.#disks = disks;
    this.#stoppages = stoppages;
    this.#task = task;
    this.#lease = lease;
    this.#host = host;
    this.#worker = task.open(lease.snapshot, disks);
    this.#background = task.openBackground?.(lease.snapshot, disks);
    const progress = lease.snapshot.get(PROGRESS_KEY);
    this.#progress = progress ? deserialize(progress) : { now: 0, positions: new Map() };
    lease.snapshot.clear();
  }

  async read(entries: Entry[]): Promise<void> {
    const { metrics, taskOptions } = this.#host;
    const stage = this.#task.name;
    const next = performance.now() + taskOptions.batchMs;
    await this.#inTurn(async () => {
      // 1.
      const fresh = entries.filter(({ source }) => !isRepeat(this.#progress.positions, source));
      if (fresh.length < entries.length)
        metrics.dropped.inc({ stage, reason: 'repeat' }, entries.length - fresh.length);
      try {
        // 2.
        const outputs = await this.#process(fresh);
        // 3.
        await this.#send(outputs, fresh);
      } catch (error) {
        throw this.#explained(error, fresh);
      }
      metrics.delay.observe({ stage }, (clock.now() - entries[0].time) / SECOND);
      // 4. By a timer, so that the last inputs before a silence are checkpointed too.
      this.#unsavedOffset = entries.at(-1)!.offset + 1;
      this.#saving ??= setTimeout(() => this.finish().catch(() => {}), taskOptions.checkpointMs).unref();
    });
    // A call of a network or a write to a disk costs as much as dozens of records, so let some gather.
    const early = next - performance.now();
    if (early > 0 && entries.length < FULL_BATCH) await sleep(early);
  }

  unfinished(): number {
    return this.#background?.waiting ?? 0;
  }

  finish(): Promise<void> {
    return (this.#checkpointed = this.#checkpointed.then(() => this.#checkpoint()));
  }

  close(): void {
    this.#disks?.close(this.#failure);
  }

  /** Only the freezing of the state takes a turn: batches go on while it is serialised and stored. */
  async #checkpoint(): Promise<void> {
    const frozen: Array<Iterable<Change>> = [];
    let later: Promise<Iterable<Change>> | undefined;
    let offset: number | undefined;
    await this.#inTurn(async () => {
      clearTimeout(this.#saving);
      [offset, this.#unsavedOffset, this.#saving] = [this.#unsavedOffset, undefined, undefined];
      if (offset === undefined) return;
      frozen.push([[PROGRESS_KEY, serialize(this.#progress)]], this.#worker.freezeChanges?.() ?? []);
      later = this.#background?.freezeChanges();
    });
    if (offset === undefined) return;
    try {
      await this.#lease.checkpoint(offset, joined([...frozen, (await later) ?? []]));
      this.#stoppages.passed(this.#lease.partition, offset);
    } catch (error) {
      // No later checkpoint would hold these changes.
      await this.#fail(error);
    }
  }

  /** Appends the outputs, or hands them to the background stages, which append theirs in a stream of their own. */
  async #send(outputs: Output[], inputs: Entry[]): Promise<void> {
    const stream = `${this.#task.name}/${this.#lease.partition}`;
    // It throws at once on what cannot be encoded, so that the background stages get nothing of such a batch.
    const append = (part: Output[], name: string) =>
      part.length > 0 ? this.#host.log.append(this.#entriesOf(part, inputs, name)) : Promise.resolve();
    const background = this.#background;
    if (!background) return append(outputs, stream);
    const appending = append(
      outputs.filter(({ topic }) => topic !== background.input),
      stream,
    );
    const working = background.take(
      outputs.filter(({ topic }) => topic === background.input),
      (later) => append(later, `${stream}/${BACKGROUND_STREAM}`),
    );
    working.catch((error: unknown) => this.#fail(this.#explained(error, inputs))).catch(() => {});
    await Promise.all([appending, background.isFull && working]);
  }

  /** Names the input behind a stage's failure, and notes that the task stands there. */
  #explained(error: unknown, inputs: Entry[]): unknown {
    if (!(error instanceof StageFailure || error instanceof OversizedEntry)) return error;
    // The background stages give their first failure again for every later batch.
    if (!this.#failure) {
      const offset = error instanceof StageFailure ? inputs[error.origin].offset : error.entry.source!.offset;
      const reason = `stopped at the input ${this.#placeOf(offset)}. ${error.message}`;
      this.#stoppages.note(this.#lease.partition, offset, reason);
      this.#failure = new Error(`The task ${reason}`, { cause: error.cause });
    }
    return this.#failure;
  }

  #placeOf(offset: number): string {
    return `${this.#task.name}/${this.#lease.partition}/${offset}`;
  }

  #fail(error: unknown): Promise<void> {
    return this.#inTurn(() => Promise.reject(error));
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
    const { flow, taskOptions } = this.#host;
    const inputs: Input[] = [];
    const origins: number[] = [];
    const letters: Output[] = [];
    entries.forEach((entry, origin) => {
      const time = advance(this.#progress, entry.time);
      try {
        if (taskOptions.setAside.length > 0 && taskOptions.setAside.includes(this.#placeOf(entry.offset)))
          throw new Error('The operator set it aside.');
        inputs.push({ record: flow.decode(entry.value!), time });
        origins.push(origin);
      } catch (error) {
        const { topic, key } = entry;
        const refused = { topic, key, value: entry.value ?? Buffer.alloc(0), time: entry.time, unread: true };
        const record = deadLetter(
          { ...refused, stage: this.#task.name, error: messageOf(error) },
          this.#host,
        );
        letters.push({ topic: flow.deadLetterTopic, key, record, time, origin });
      }
    });
    try {
      const outputs = await this.#worker.process(inputs);
      if (letters.length === 0) return outputs;
      for (const output of outputs) output.origin = origins[output.origin];
      return [...outputs, ...letters].toSorted((a, b) => a.origin - b.origin);
    } catch (error) {
      if (error instanceof StageFailure) error.origin = origins[error.origin];
      throw error;
    }
  }

  #encode({ record, origin }: Output): Buffer {
    try {
      return this.#host.flow.encode(record);
    } catch (error) {
      throw new StageFailure(`Its output of the type ${record.type} cannot be encoded`, origin, error);
    }
  }

  #entriesOf(outputs: Output[], inputs: Entry[], stream: string): NewEntry[] {
    const { flow, log } = this.#host;
    const entries: NewEntry[] = [];
    let ordinal = 0;
    outputs.forEach(({ topic, key, time, origin }, i) => {
      ordinal = origin === outputs[i - 1]?.origin ? ordinal + 1 : 0;
      const source = { stream, offset: inputs[origin].offset, ordinal };
      const entry = { topic, key, value: this.#encode(outputs[i]), time, source };
      const destinations = flow.destinationsOf(outputs[i], this.#lease.partition, log.partitions);
      if (destinations) for (const each of destinations) entries.push({ ...entry, partition: each });
      else entries.push(entry);
    });
    return entries;
  }
}

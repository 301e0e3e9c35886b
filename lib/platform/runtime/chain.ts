import type { Change, Changes, Snapshot } from '../log/log.ts';
import { messageOf } from '../refusal.ts';
import { joined } from '../slices.ts';
import type { AnyRecord, Topic } from '../vocabulary.ts';
import { diskInMemory } from './disk/files.ts';
import type { TrackedDisk } from './disk/tracked.ts';
import type { Flow, Input, Output } from './flow.ts';
import { BadRecord, type AnyStage, type Context, type UserRecord } from './stage.ts';
import { TrackedState } from './state.ts';

export type { Input, Output };

/** An unknown error on one input. The chain's state is spoilt then, and it must be opened again from a checkpoint. */
export class StageFailure extends Error {
  /** Which input of the batch led to it. */
  origin: number;

  constructor(what: string, origin: number, cause: unknown) {
    super(`${what}: ${messageOf(cause)}`, { cause });
    this.origin = origin;
  }
}

/** Hears what the stages do, for metrics and dead letters. */
export interface Observer {
  handled?(stage: string, received: number, sent: number): void;
  dropped?(stage: string, reason: string): void;
  /** Answers a bad record with the dead letter to send. */
  failed(stage: AnyStage, input: Input, error: BadRecord): UserRecord;
}

interface Link {
  stage: AnyStage;
  handlers: Map<string, Handler>;
  state: TrackedState<unknown>;
  disk: TrackedDisk | undefined;
  later: Set<Topic>;
  passesOn: Topic[];
}

/** Most lists are in order already. */
const byOrigin = (outputs: Output[]): Output[] =>
  outputs.every(({ origin }, i) => i === 0 || outputs[i - 1].origin <= origin)
    ? outputs
    : outputs.toSorted((a, b) => a.origin - b.origin);

/**
 * Stages that run together on one partition. A record for a later stage of the chain is handed over in
 * memory; every other is an output. All three runtimes run their stages through this.
 */
export class Chain {
  readonly #links: Link[];
  readonly #flow: Flow;
  readonly #observer: Observer;

  /** A stage whose disk is not given keeps its rows in memory. */
  constructor(
    flow: Flow,
    stages: AnyStage[],
    observer: Observer,
    snapshot: Snapshot = new Map(),
    disks?: Map<string, TrackedDisk>,
  ) {
    this.#flow = flow;
    this.#observer = observer;
    this.#links = stages.map((stage, i) => {
      const rest = stages.slice(i + 1);
      return {
        stage,
        handlers: new Map(Object.entries(stage.on as Record<string, Handler>)),
        state: new TrackedState(stage.name, snapshot),
        disk: stage.disk && (disks?.get(stage.name) ?? diskInMemory(stage.name, stage.disk, snapshot)),
        later: new Set(rest.map(({ input }) => input)),
        // A topic's last writer passes ticks and erasures on, so that they come once, and after all else.
        passesOn: stage.outputs.filter((topic) => !rest.some(({ outputs }) => outputs.includes(topic))),
      };
    });
  }

  /** The outputs of a batch, in the order of the inputs that gave them. */
  process(inputs: Input[]): Output[] {
    const steps = this.steps(inputs);
    let step = steps.next();
    while (!step.done) step = steps.next();
    return step.value;
  }

  /** The same work in steps, each a record or a timer, between which other work may run. */
  *steps(inputs: Input[]): Generator<void, Output[]> {
    const topic = this.#links[0].stage.input;
    const waiting = new Map<Topic, Output[]>(this.#links.map(({ stage }) => [stage.input, []]));
    waiting.set(
      topic,
      inputs.map(({ record, time }, origin) => ({ topic, key: '', record, time, origin })),
    );
    const outputs: Output[] = [];
    for (const link of this.#links) {
      // Sorted, so that batch boundaries cannot change how two writers of a topic interleave.
      const batch = byOrigin(waiting.get(link.stage.input)!);
      if (batch.length === 0) continue;
      for (const sent of yield* this.#run(link, batch))
        (link.later.has(sent.topic) ? waiting.get(sent.topic)! : outputs).push(sent);
    }
    return byOrigin(outputs);
  }

  /** The changed state as it stands now, to be read while the chain works on. */
  freezeChanges(): Iterable<Change> {
    return joined(
      this.#links.flatMap(({ state, disk }) => [state.freezeChanges(), disk?.freezeChanges() ?? []]),
    );
  }

  takeChanges(): Changes {
    return new Map(this.freezeChanges());
  }

  *#run({ stage, handlers, state, disk, passesOn }: Link, batch: Output[]): Generator<void, Output[]> {
    const flow = this.#flow;
    const sent: Output[] = [];
    let origin = 0;
    const context = {
      now: 0,
      state,
      disk: disk?.rows as Context<unknown>['disk'],
      send(topic: Topic, record: AnyRecord, key = 'user' in record ? record.user : '') {
        sent.push({ topic, key, record, time: context.now, origin });
      },
      drop: (reason: string) => this.#observer.dropped?.(stage.name, reason),
    };
    const prepared = prepare(stage, batch);
    const attempt = (input: Input, work: (index: number) => void, index = 0) => {
      const before = sent.length;
      const { writes } = state;
      try {
        work(index);
      } catch (error) {
        if (!(error instanceof BadRecord) || state.writes > writes)
          throw new StageFailure(
            `The stage ${stage.name} failed on a record of the type ${input.record.type}`,
            origin,
            error,
          );
        sent.length = before;
        context.send(flow.deadLetterTopic, this.#observer.failed(stage, input, error));
      }
    };

    let handler: Handler | undefined;
    const handle = (i: number) => handler!(batch[i].record, context, prepared(i));
    for (let i = 0; i < batch.length; i++, yield) {
      const input = batch[i];
      const { record } = input;
      context.now = input.time;
      origin = input.origin;
      handler = handlers.get(record.type);
      if (handler) attempt(input, handle, i);

      const erased = flow.userErasedBy(record);
      if (flow.isTick(record)) {
        if (disk) attempt(input, () => disk.rows.expire(input.time));
        for (const key of state.due(input.time)) {
          attempt(input, () => stage.wake?.(key, context));
          yield;
        }
        for (const topic of passesOn) if (flow.tickTopics.includes(topic)) context.send(topic, record);
      } else if (erased !== undefined) {
        state.erase(erased);
        disk?.erase(erased);
        for (const topic of passesOn) context.send(topic, record);
      } else if (!handler && stage.next) {
        context.send(stage.next, record);
      }
    }
    this.#observer.handled?.(stage.name, batch.length, sent.length);
    return sent;
  }
}

type Handler = (record: AnyRecord, context: Context<unknown>, prepared: unknown) => void;

/** Prepares the batch at once. Where that fails, each record is prepared alone, and only the bad one fails. */
function prepare(stage: AnyStage, batch: Input[]): (index: number) => unknown {
  try {
    const results = batch.length > 0 ? stage.prepare?.(batch.map(({ record }) => record)) : undefined;
    return (index) => results?.[index];
  } catch {
    return (index) => stage.prepare?.([batch[index].record])[0];
  }
}

import type { Change, Topic } from '../log/log.ts';
import { inSlices, partsOf } from '../slices.ts';
import { StageFailure, type Chain, type Output } from './chain.ts';

const PART_RECORDS = 16;
/** More than gather while a full process closes a minute's traces. */
const MOST_WAITING = 15_000;

/** Of all partitions, since they share the thread and its memory. */
let allWaiting = 0;

/**
 * The later stages of a task, which work in the background and may fall behind the earlier ones. Their load comes
 * in bursts, as when every device's trace closes on the same minute, and labels must not wait for that.
 */
export class BackgroundStages {
  /** The earlier stages' outputs on this topic come here. */
  readonly input: Topic;
  readonly #chain: Chain;
  #turn: Promise<unknown> = Promise.resolve();
  /** How many records it has been given and not finished. */
  waiting = 0;

  constructor(input: Topic, chain: Chain) {
    this.input = input;
    this.#chain = chain;
  }

  /** Whether the earlier stages should read no further. */
  get isFull(): boolean {
    return allWaiting > MOST_WAITING;
  }

  /** Processes records after all that came before, and sends their outputs, each with the origin of its record. */
  take(records: Output[], send: (outputs: Output[]) => Promise<void>): Promise<void> {
    this.waiting += records.length;
    allWaiting += records.length;
    return this.#inTurn(async () => {
      const outputs: Output[] = [];
      await inSlices(this.#steps(records, outputs), () => {});
      await send(outputs);
      this.waiting -= records.length;
    }).finally(() => (allWaiting -= records.length));
  }

  /** The changed state as it stands once the records given so far are finished. */
  freezeChanges(): Promise<Iterable<Change>> {
    return this.#inTurn(() => this.#chain.freezeChanges());
  }

  /** One tick can wake every device at once, as after an outage, so even a single record takes many steps. */
  *#steps(records: Output[], outputs: Output[]): Generator<void> {
    for (const part of partsOf(records, PART_RECORDS)) {
      try {
        for (const output of yield* this.#chain.steps(part))
          outputs.push({ ...output, origin: part[output.origin].origin });
      } catch (error) {
        if (error instanceof StageFailure) error.origin = part[error.origin].origin;
        throw error;
      }
    }
  }

  /** After a failure, every later step fails too. */
  #inTurn<Result>(step: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#turn.then(step);
    this.#turn = result;
    return result;
  }
}

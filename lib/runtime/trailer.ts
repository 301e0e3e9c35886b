import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Change } from '../log/log.ts';
import type { Chain, Output } from './chain.ts';

/** Work in the background gives way after this long. */
const SLICE_MS = 3;
const SLICE_RECORDS = 8;

/** Works through items, and lets all else run in between. */
export async function inSlices<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let pause = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < pause) continue;
    await nextTurn();
    pause = performance.now() + SLICE_MS;
  }
}

/**
 * The later stages of a task, which work in the background and may fall behind the earlier ones. Their load comes
 * in bursts, as when every device's trace closes on the same minute, and labels must not wait for that.
 */
export class Trailer {
  readonly #chain: Chain;
  #turn: Promise<unknown> = Promise.resolve();
  /** How many records it has been given and not finished. */
  waiting = 0;

  constructor(chain: Chain) {
    this.#chain = chain;
  }

  /** Processes records after all that came before, and sends their outputs, each with the origin of its record. */
  take(records: Output[], send: (outputs: Output[]) => Promise<void>): Promise<void> {
    this.waiting += records.length;
    return this.#inTurn(async () => {
      const outputs: Output[] = [];
      await inSlices(partsOf(records), (part) => {
        for (const output of this.#chain.process(part))
          outputs.push({ ...output, origin: part[output.origin].origin });
      });
      await send(outputs);
      this.waiting -= records.length;
    });
  }

  /** The changed state as it stands once the records given so far are finished. */
  freezeChanges(): Promise<Iterable<Change>> {
    return this.#inTurn(() => this.#chain.freezeChanges());
  }

  /** After a failure, every later step fails too. */
  #inTurn<Result>(step: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#turn.then(step);
    this.#turn = result;
    // The caller may be busy for a while before it looks.
    result.catch(() => {});
    return result;
  }
}

function* partsOf(records: Output[]): Generator<Output[]> {
  for (let at = 0; at < records.length; at += SLICE_RECORDS) yield records.slice(at, at + SLICE_RECORDS);
}

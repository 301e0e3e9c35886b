import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../lib/platform/refusal.ts';
import { SECOND } from '../../lib/platform/time.ts';

/** The waits differ, so that refused devices do not all come back together. */
export function busy(cause: string, moreSeconds = 0): Refusal {
  const seconds = 1 + Math.floor(moreSeconds + 3 * Math.random());
  return new Refusal(`${cause} Send this again in ${seconds} s.`, 503, seconds);
}

/** About twice what one core works off. */
const RETURNING_BYTES_A_SECOND = 10 << 20;
const LONGEST_QUEUE_SECONDS = 30;

/** Gives each upload that is put off a place in a queue. Even a refused body must be received, and takes memory. */
export class Returns {
  #last = 0;

  putOff(cause: string, bytes: number): Refusal {
    const now = performance.now() / SECOND;
    const ahead = Math.min(LONGEST_QUEUE_SECONDS, Math.max(0, this.#last - now));
    this.#last = now + ahead + bytes / RETURNING_BYTES_A_SECOND;
    return busy(cause, ahead);
  }
}

/** Does heavy work one piece at a time, and leaves as much time between the pieces as they take. */
export class Turns {
  #free: Promise<unknown> = Promise.resolve();
  /** How many pieces are not finished. */
  waiting = 0;

  take<Result>(work: () => Result): Promise<Result> {
    let began = 0;
    this.waiting++;
    const result = this.#free.then(() => ((began = performance.now()), work()));
    const rest = () => (this.waiting--, sleep(performance.now() - began));
    this.#free = result.then(rest, rest);
    return result;
  }
}

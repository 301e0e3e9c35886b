import type { Entry } from '../../../lib/platform/log/log.ts';
import { Refusal } from '../../../lib/platform/refusal.ts';
import { compact, expand } from '../../../schemas/codec.ts';
import type { Activity, Alert, AnyRecord, FraudScore, Notice } from '../../../schemas/records.ts';

export type LiveRecord = Activity | FraudScore | Alert | Notice;
export const isLive = (record: AnyRecord): record is LiveRecord =>
  record.type === 'Activity' ||
  record.type === 'FraudScore' ||
  record.type === 'Alert' ||
  record.type === 'Notice';
export const LIVE_TOPICS = ['activities', 'fraud-scores', 'alerts'] as const;

/**
 * The offset of the last event passed in each partition of each topic. As an event's id it means the same
 * to every api process, and after a restart.
 */
export type Position = Array<number | undefined>;

interface Event {
  user: string;
  /** Compact. It and the user are empty once that user is erased. */
  record: string;
  /** Its index in a position. */
  lane: number;
  offset: number;
  /** The offset of the event before it in its lane, if this process heard one. */
  previous: number | undefined;
}

/** The newest events, held once for all readers. A reader is only a place in them, so a slow one costs nothing more. */
export class Feed {
  readonly #capacity: number;
  readonly #ring: Event[] = [];
  readonly #newest: Position = [];
  #count = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  add(record: LiveRecord, { topic, partition, offset }: Pick<Entry, 'topic' | 'partition' | 'offset'>): void {
    const lane = partition * LIVE_TOPICS.length + LIVE_TOPICS.findIndex((name) => name === topic);
    this.#ring[this.#count++ % this.#capacity] = {
      user: record.user,
      record: compact(record),
      lane,
      offset,
      previous: this.#newest[lane],
    };
    this.#newest[lane] = offset;
  }

  erase(user: string): void {
    for (const event of this.#ring) {
      // Ids are ASCII, and so can be seen in the compact form.
      const record = event.record.includes(user) ? expand<LiveRecord>(event.record) : undefined;
      if (record?.user === user || (record?.type === 'Alert' && record.with.includes(user)))
        event.user = event.record = '';
    }
  }

  /**
   * A reader of all or some users, from now on or from after the event with this id. `next` gives undefined while
   * there is nothing new, and 'gap' before an event whose predecessor is no longer held.
   */
  open(lastId?: string, users?: string[]): { next(): LiveRecord | 'gap' | undefined; id(): string } {
    const position = lastId ? positionOf(lastId) : [...this.#newest];
    let index = lastId ? 0 : this.#count;
    const next = () => {
      for (index = Math.max(index, this.#count - this.#capacity); index < this.#count; index++) {
        const { user, record, lane, offset, previous } = this.#ring[index % this.#capacity];
        const passed = position[lane];
        if (passed !== undefined && offset <= passed) continue;
        if (passed === undefined ? previous !== undefined : (previous ?? offset - 1) > passed) {
          position[lane] = offset - 1;
          return 'gap';
        }
        position[lane] = offset;
        if (record && (users?.includes(user) ?? true)) return expand<LiveRecord>(record);
      }
      return undefined;
    };
    return { next, id: () => `v1.${position.map((offset) => offset?.toString(36) ?? '').join('.')}` };
  }
}

function positionOf(id: string): Position {
  if (!/^v1(\.[0-9a-z]{0,11})+$/.test(id)) {
    throw new Refusal(
      'Last-Event-ID is not the id of an event from this route. Leave it out to follow from now.',
      400,
    );
  }
  return id
    .split('.')
    .slice(1)
    .map((digits) => (digits ? Number.parseInt(digits, 36) : undefined));
}

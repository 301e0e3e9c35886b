import { newId } from '../../lib/platform/ids.ts';
import { sum } from '../../lib/platform/lists.ts';
import type { Log, NewEntry } from '../../lib/platform/log/log.ts';
import { SECOND } from '../../lib/platform/time.ts';
import { entryOf, followRecords } from '../../schemas/entries.ts';
import { NOBODY } from '../shared/rewards/names.ts';
import type { Runtime } from './service.ts';

/** How long the stages may take to answer a probe, and so about how long a live record waits behind backlogs. */
const TARGET_MS = 300;
/** Stages that answer nothing for this long are down. Backlogs then still enter, at a small part each second. */
const DOWN_MS = 10 * SECOND;
/** One part is worked on while the next is written. */
const PARTS_IN_FLIGHT = 2;
/** A record holds up to ten seconds of a phone. The most bounds what a sudden slowdown can leave in the log. */
const [LEAST_PART_RECORDS, MOST_PART_RECORDS] = [16, 500];
/** About three hours of one phone: a few seconds of work. */
const FULL_RECORDS = 1000;

export interface BacklogLane {
  /** Resolves once all the entries, which must have one key, are durable. After a failure, some may be. */
  append(entries: NewEntry[]): Promise<void>;
  /** Whether enough waits that further backlogs should be put off. */
  isFull(): boolean;
}

/**
 * The slow way into `samples`. The log is read in order, so a live record or a command can only go first if backlogs
 * are not in it yet. They wait here, and enter in parts, as fast as the stages finish them.
 */
export async function openBacklogLane({
  log,
  onStop,
}: Pick<Runtime, 'log' | 'onStop'>): Promise<BacklogLane> {
  const lanes = Array.from({ length: log.partitions }, (_, partition) => new PartitionLane(log, partition));
  const follower = await followRecords(log, ['outcomes'], (record, { partition }) => {
    if (record.type === 'Outcome') lanes[partition].hear(record.id);
  });
  const watching = setInterval(() => lanes.forEach((lane) => lane.goOnIfDown()), SECOND).unref();
  onStop(() => {
    clearInterval(watching);
    return follower.stop();
  });
  return {
    append: async (entries) =>
      entries.length > 0 ? lanes[log.partitionOf(entries[0].key)].append(entries) : undefined,
    isFull: () => sum(lanes.map(({ waiting }) => waiting)) >= FULL_RECORDS,
  };
}

interface Upload {
  /** Those that are not in a part yet. */
  entries: NewEntry[];
  resolve(): void;
  reject(error: unknown): void;
}

class PartitionLane {
  readonly #log: Log;
  readonly #partition: number;
  /** Starts the ids of its probes. Other instances of ingest hear the answers too. */
  readonly #name = `${newId()}/`;
  /** The probes that are not answered yet, oldest first. */
  readonly #probes: Array<{ number: number; sentAt: number; wasFull: boolean }> = [];
  readonly #uploads: Upload[] = [];
  #partRecords = 4 * LEAST_PART_RECORDS;
  #sent = 0;
  /** Since when an answer has been due and none has come. */
  #silentSince: number | undefined;
  #isWriting = false;
  /** How many records are not in a part yet. */
  waiting = 0;

  constructor(log: Log, partition: number) {
    this.#log = log;
    this.#partition = partition;
  }

  append(entries: NewEntry[]): Promise<void> {
    this.waiting += entries.length;
    return new Promise((resolve, reject) => {
      this.#uploads.push({ entries: [...entries], resolve, reject });
      this.#feed();
    });
  }

  /** Fits the size of the next parts to the time that an answered one took. One that was not full says nothing for more. */
  hear(id: string): void {
    if (!id.startsWith(this.#name)) return;
    const [number, now] = [Number(id.slice(this.#name.length)), performance.now()];
    while (this.#probes[0]?.number <= number) {
      const { sentAt, wasFull } = this.#probes.shift()!;
      const factor = Math.min(wasFull ? 1.25 : 1, Math.sqrt(TARGET_MS / (now - sentAt)));
      this.#partRecords = Math.max(
        LEAST_PART_RECORDS,
        Math.min(MOST_PART_RECORDS, factor * this.#partRecords),
      );
    }
    this.#silentSince = this.#probes.length > 0 ? now : undefined;
    this.#feed();
  }

  goOnIfDown(): void {
    if (performance.now() - (this.#silentSince ?? Infinity) < DOWN_MS) return;
    this.#probes.shift();
    this.#partRecords = LEAST_PART_RECORDS;
    this.#feed();
  }

  /** One write at a time, so that no upload is answered before its earlier parts are durable. */
  #feed(): void {
    if (this.#uploads.length > 0 && !this.#isWriting && this.#probes.length < PARTS_IN_FLIGHT)
      void this.#sendPart();
  }

  async #sendPart(): Promise<void> {
    const part: NewEntry[] = [];
    const finished: Upload[] = [];
    while (this.#uploads.length > 0 && part.length < this.#partRecords) {
      const { entries } = this.#uploads[0];
      part.push(...entries.splice(0, Math.ceil(this.#partRecords - part.length)));
      if (entries.length === 0) finished.push(this.#uploads.shift()!);
    }
    this.waiting -= part.length;
    const [number, sentAt] = [++this.#sent, performance.now()];
    this.#probes.push({ number, sentAt, wasFull: part.length >= this.#partRecords });
    this.#silentSince ??= sentAt;
    const id = this.#name + number;
    part.push({ ...entryOf('samples', { type: 'Probe', user: NOBODY, id }), partition: this.#partition });

    this.#isWriting = true;
    try {
      await this.#log.append(part);
      for (const upload of finished) upload.resolve();
    } catch (error) {
      for (const upload of [...finished, ...this.#uploads.splice(0)]) upload.reject(error);
      this.waiting = 0;
      if (this.#probes.at(-1)?.number === number) this.#probes.pop();
    }
    this.#isWriting = false;
    this.#feed();
  }
}

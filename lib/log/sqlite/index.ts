import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf, Refusal } from '../../refusal.ts';
import type { Settings } from '../../runtime/settings.ts';
import { BARRED_FILE, lockFolder, LOG_FILE, openDatabase, scrub, type Database } from '../../sqlite.ts';
import { DAY, MINUTE, SECOND } from '../../time.ts';
import { TOPICS } from '../log.ts';
import type { Entry, Follower, Lease, Log, NewEntry, Reader, Start, Subscription, Topic } from '../log.ts';
import { Checkpoints } from './checkpoints.ts';
import { TopicTable } from './table.ts';

/** Appends that arrive within this time share one write to the disk. */
const LINGER_MS = 4;
/** A search for one key lets other work in after this many entries. */
const SCAN_ENTRIES = 5000;

/** The embedded log: one partition, and a table for each topic. It locks the data folder. */
export function openSqliteLog(settings: Pick<Settings, 'dataDir' | 'logRetentionDays'>, logger: Logger): Log {
  const lock = lockFolder(settings.dataDir);
  try {
    const barred = join(settings.dataDir, BARRED_FILE);
    if (existsSync(barred)) throw new Refusal(`${barred}: ${readFileSync(barred, 'utf8').trim()}`);
    const database = openDatabase(join(settings.dataDir, LOG_FILE));
    return new SqliteLog(database, lock, settings.logRetentionDays * DAY, logger);
  } catch (error) {
    lock.close();
    throw error;
  }
}

interface Consumer {
  task: string;
  topic: Topic;
  /** How far it has read, which is ahead of its checkpoint. */
  offset: number;
}

class SqliteLog implements Log {
  readonly partitions = 1;
  readonly #database: Database;
  readonly #lock: { close(): void };
  readonly #logger: Logger;
  readonly #checkpoints: Checkpoints;
  readonly #topics: Record<Topic, TopicTable>;
  readonly #consumers = new Map<string, Consumer>();
  /** Emits a topic's name when it has grown. */
  readonly #growth = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();
  readonly #trimming: Promise<void>;
  #pending: { entries: NewEntry[][]; written: Promise<void> } | undefined;
  /** Why the last write failed, if it did. */
  #failure: unknown;

  constructor(database: Database, lock: { close(): void }, retentionMs: number, logger: Logger) {
    this.#database = database;
    this.#lock = lock;
    this.#logger = logger;
    [this.#checkpoints, this.#topics] = database.transaction(() => {
      const tables = Object.fromEntries(TOPICS.map((topic) => [topic, new TopicTable(database, topic)]));
      return [new Checkpoints(database), tables as Record<Topic, TopicTable>] as const;
    })();
    this.#trimming = this.#keepTrimming(retentionMs);
  }

  partitionOf(): number {
    return 0;
  }

  append(entries: NewEntry[]): Promise<void> {
    if (entries.length === 0) return Promise.resolve();
    this.#pending ??= { entries: [], written: sleep(LINGER_MS).then(() => this.#writePending()) };
    this.#pending.entries.push(entries);
    return this.#pending.written;
  }

  async consume(task: string, topic: Topic, open: (lease: Lease) => Reader): Promise<Subscription> {
    const stopping = new AbortController();
    const { signal } = stopping;
    const consumer = { task, topic, offset: 0 };
    this.#consumers.set(task, consumer);
    let healthy = true;
    const work = async () => {
      consumer.offset = this.#checkpoints.offsetOf(task);
      const reader = open(this.#checkpoints.lease(task));
      while (!signal.aborted) {
        const entries = this.#topics[topic].read(consumer.offset);
        if (entries.length > 0) {
          await reader.read(entries);
          consumer.offset = entries.at(-1)!.offset + 1;
        }
        healthy = true;
        // The turn lets requests in while a backlog is worked off.
        await (entries.length > 0 ? nextTurn() : once(this.#growth, topic, { signal }).catch(() => {}));
      }
      await reader.finish();
    };
    const running = (async () => {
      while (!signal.aborted) {
        await work().catch((error: unknown) => {
          healthy = false;
          this.#logger.error({ task, err: error }, 'The task failed, and goes back to its checkpoint.');
          return sleep(SECOND, undefined, { signal }).catch(() => {});
        });
      }
    })();
    return {
      healthy: () => healthy,
      lag: () => this.#waitingFor(consumer),
      stop: () => (stopping.abort(), running),
    };
  }

  async follow(topics: Topic[], from: Start, read: (entries: Entry[]) => void): Promise<Follower> {
    const readers = topics.map((topic) => {
      const table = this.#topics[topic];
      let offset = from === 'oldest' ? 0 : table.end - (from === 'now' ? 0 : from.back);
      const readOn = () => {
        for (let entries; (entries = table.read(offset)).length > 0;) {
          offset = entries.at(-1)!.offset + 1;
          try {
            read(entries);
          } catch (error) {
            this.#logger.error({ err: error, topic }, 'A follower of the log failed on a batch.');
          }
        }
      };
      this.#growth.on(topic, readOn);
      readOn();
      return { topic, readOn };
    });
    return {
      // Followers read as soon as an append is written.
      catchUp: async () => {},
      stop: async () => readers.forEach(({ topic, readOn }) => this.#growth.off(topic, readOn)),
    };
  }

  async *entriesOf(topic: Topic, key?: string): AsyncGenerator<Entry> {
    const table = this.#topics[topic];
    for (let from = table.start, end = table.end; from < end; await nextTurn()) {
      const to = Math.min(from + SCAN_ENTRIES, end);
      const entries = table.read(from, to, key);
      yield* entries;
      from = entries.length > 0 ? entries.at(-1)!.offset + 1 : to;
    }
  }

  async backlog(topics: readonly Topic[]): Promise<number> {
    const consumers = [...this.#consumers.values()].filter(({ topic }) => topics.includes(topic));
    return Math.max(0, ...consumers.map((consumer) => this.#waitingFor(consumer)));
  }

  async hasRun(task: string): Promise<boolean> {
    return this.#checkpoints.offsetOf(task) > 0;
  }

  /** Ticks try the disk every second, so the last write tells. */
  async ping(): Promise<void> {
    if (this.#failure) throw this.#failure;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#pending?.written, this.#trimming]);
    this.#database.close();
    this.#lock.close();
  }

  #writePending(): void {
    const entries = this.#pending!.entries.flat();
    this.#pending = undefined;
    const now = Date.now();
    try {
      this.#database.transaction(() => {
        for (const entry of entries) this.#topics[entry.topic].insert(entry, now);
      })();
      this.#failure = undefined;
    } catch (error) {
      throw (this.#failure = error);
    }
    for (const topic of new Set(entries.map((entry) => entry.topic))) this.#growth.emit(topic);
  }

  #waitingFor({ topic, offset }: Consumer): number {
    const { start, end } = this.#topics[topic];
    return Math.max(0, end - Math.max(start, offset));
  }

  async #keepTrimming(retentionMs: number): Promise<void> {
    const { signal } = this.#closing;
    for (;;) {
      try {
        await sleep(Math.min(MINUTE, retentionMs / 4), undefined, { signal, ref: false });
        for (const topic of TOPICS) {
          // A deletion from the registry has reached every follower, and need not wait.
          const before = topic === 'registry' ? Infinity : Date.now() - retentionMs;
          while (this.#topics[topic].trim(before, this.#neededFrom(topic)))
            await sleep(1, undefined, { signal });
        }
        scrub(this.#database);
      } catch (error) {
        if (signal.aborted) return;
        this.#logger.warn(`The log could not be trimmed: ${messageOf(error)}`);
      }
    }
  }

  /** What a task has not checkpointed stays, however old it is. Without tasks, as in a command, nothing is known. */
  #neededFrom(topic: Topic): number {
    if (this.#consumers.size === 0) return 0;
    const consumers = [...this.#consumers.values()].filter((consumer) => consumer.topic === topic);
    return Math.min(
      this.#topics[topic].end,
      ...consumers.map(({ task }) => this.#checkpoints.offsetOf(task)),
    );
  }
}

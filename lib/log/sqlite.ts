import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Settings } from '../runtime/settings.ts';
import { openDatabase, type Database, type Statement } from '../sqlite.ts';
import { SECOND } from '../time.ts';
import { TOPICS } from './log.ts';
import type {
  Changes,
  Entry,
  Follower,
  Lease,
  Log,
  NewEntry,
  Reader,
  Start,
  Subscription,
  Topic,
} from './log.ts';

/** Appends that arrive within this time share one write to the disk. */
const LINGER_MS = 4;
const BATCH_ENTRIES = 500;
const BATCH_BYTES = 4 << 20;

type Row = [
  offset: number,
  time: number,
  key: string,
  stream: string | null,
  sourceOffset: number,
  ordinal: number,
  value: Buffer | null,
];

/** The embedded log: one partition, and a table for each topic. */
export function openSqliteLog(settings: Pick<Settings, 'dataDir'>, logger: Logger): Log {
  return new SqliteLog(openDatabase(join(settings.dataDir, 'log.sqlite')), logger);
}

class SqliteLog implements Log {
  readonly partitions = 1;
  readonly #database: Database;
  readonly #logger: Logger;
  readonly #topics: Record<
    Topic,
    { insert: Statement; select: Statement<[number], Row>; end: Statement<[], number> }
  >;
  /** Emits a topic's name when it has grown. */
  readonly #growth = new EventEmitter().setMaxListeners(0);
  #pending: { entries: NewEntry[][]; written: Promise<void> } | undefined;

  constructor(database: Database, logger: Logger) {
    this.#database = database;
    this.#logger = logger;
    database.exec(`
      CREATE TABLE IF NOT EXISTS tasks (task TEXT PRIMARY KEY, epoch INTEGER, next_offset INTEGER);
      CREATE TABLE IF NOT EXISTS state (task TEXT, key TEXT, value BLOB, PRIMARY KEY (task, key))`);
    const statements = (topic: Topic) => {
      database.exec(`CREATE TABLE IF NOT EXISTS "${topic}" (
        offset INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, key TEXT,
        source_stream TEXT, source_offset INTEGER, source_ordinal INTEGER, value BLOB)`);
      return {
        insert: database.prepare(`INSERT INTO "${topic}" VALUES (NULL, ?, ?, ?, ?, ?, ?)`),
        select: database.prepare(`SELECT * FROM "${topic}" WHERE offset >= ? ORDER BY offset`).raw(),
        end: database.prepare(`SELECT coalesce(max(offset), 0) + 1 FROM "${topic}"`).pluck(),
      };
    };
    this.#topics = Object.fromEntries(TOPICS.map((topic) => [topic, statements(topic)])) as never;
  }

  append(entries: NewEntry[]): Promise<void> {
    this.#pending ??= { entries: [], written: sleep(LINGER_MS).then(() => this.#writePending()) };
    this.#pending.entries.push(entries);
    return this.#pending.written;
  }

  async consume(task: string, topic: Topic, open: (lease: Lease) => Reader): Promise<Subscription> {
    const stopping = new AbortController();
    const { signal } = stopping;
    let healthy = true;
    let offset = 0;
    const work = async () => {
      const lease = this.#lease(task);
      const reader = open(lease);
      offset = lease.offset;
      while (!signal.aborted) {
        const entries = this.#read(topic, offset);
        if (entries.length === 0) await once(this.#growth, topic, { signal }).catch(() => {});
        else {
          await reader.read(entries);
          offset = entries.at(-1)!.offset + 1;
          // Lets requests in while a backlog is worked off.
          await new Promise(setImmediate);
        }
        healthy = true;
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
      lag: () => this.#after(topic, offset),
      stop: () => (stopping.abort(), running),
    };
  }

  async follow(topics: Topic[], from: Start, read: (entries: Entry[]) => void): Promise<Follower> {
    const readers = topics.map((topic) => {
      let offset = from === 'oldest' ? 0 : this.#topics[topic].end.get()! - (from === 'now' ? 0 : from.back);
      const readOn = () => {
        for (let entries; (entries = this.#read(topic, offset)).length > 0;) {
          offset = entries.at(-1)!.offset + 1;
          read(entries);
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

  async backlog(task: string, topic: Topic): Promise<number> {
    const offset = this.#database.prepare<[string], number>('SELECT next_offset FROM tasks WHERE task = ?');
    return this.#after(topic, offset.pluck().get(task) ?? 0);
  }

  async hasRun(task: string): Promise<boolean> {
    return this.#database.prepare('SELECT 1 FROM tasks WHERE task = ?').get(task) !== undefined;
  }

  async ping(): Promise<void> {
    await this.append([]);
  }

  async close(): Promise<void> {
    await this.#pending?.written.catch(() => {});
    this.#database.close();
  }

  #writePending(): void {
    const entries = this.#pending!.entries.flat();
    this.#pending = undefined;
    const now = Date.now();
    this.#database.transaction(() => {
      for (const { topic, key, value, time, source } of entries) {
        const stamp = topic === 'samples' ? now : (time ?? now);
        this.#topics[topic].insert.run(stamp, key, source?.stream, source?.offset, source?.ordinal, value);
      }
    })();
    for (const topic of new Set(entries.map((entry) => entry.topic))) this.#growth.emit(topic);
  }

  #read(topic: Topic, from: number): Entry[] {
    const entries: Entry[] = [];
    let bytes = 0;
    for (const [offset, time, key, stream, sourceOffset, ordinal, value] of this.#topics[
      topic
    ].select.iterate(from)) {
      const source = stream === null ? undefined : { stream, offset: sourceOffset, ordinal };
      bytes += value?.length ?? 0;
      if (entries.push({ topic, partition: 0, offset, time, key, source, value }) >= BATCH_ENTRIES) break;
      if (bytes >= BATCH_BYTES) break;
    }
    return entries;
  }

  #after(topic: Topic, offset: number): number {
    return Math.max(0, this.#topics[topic].end.get()! - Math.max(1, offset));
  }

  #lease(task: string): Lease & { offset: number } {
    const database = this.#database;
    const { epoch, offset } = database
      .prepare<[string], { epoch: number; offset: number }>(
        `INSERT INTO tasks VALUES (?, 0, 0) ON CONFLICT DO UPDATE SET epoch = epoch + 1
         RETURNING epoch, next_offset AS offset`,
      )
      .get(task)!;
    const stored = database.prepare<[string], [string, Buffer]>(
      'SELECT key, value FROM state WHERE task = ?',
    );
    const advance = database.prepare('UPDATE tasks SET next_offset = ? WHERE task = ? AND epoch = ?');
    const put = database.prepare(
      'INSERT INTO state VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value',
    );
    const remove = database.prepare('DELETE FROM state WHERE task = ? AND key = ?');
    const save = database.transaction((nextOffset: number, changes: Changes) => {
      if (advance.run(nextOffset, task, epoch).changes === 0)
        throw new Error(`Another lease has taken over ${task}.`);
      for (const [key, value] of changes) {
        if (value) put.run(task, key, value);
        else remove.run(task, key);
      }
    });
    return {
      partition: 0,
      offset,
      snapshot: new Map(stored.raw().iterate(task)),
      checkpoint: async (nextOffset, changes) => save(nextOffset, changes),
    };
  }
}

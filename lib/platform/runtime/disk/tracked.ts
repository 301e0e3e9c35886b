// The file of a stage's rows is only a cache of the task's checkpoint, which holds each row under a bulk key.
// Both carry a stamp. The file is committed first, so after a crash it can be one checkpoint ahead: then that is
// undone. Any other file is built again, as on a new machine, after a restore or after damage.
import { randomUUID } from 'node:crypto';
import { BULK_PREFIX, type Change, type Lease, type Snapshot } from '../../log/log.ts';
import { inSlices } from '../../slices.ts';
import { scrub, type Database } from '../../sqlite/database.ts';
import type { DiskLayout } from './disk.ts';
import { Rows, type Stored } from './rows.ts';

interface Stamp {
  stamp: string;
  nextId: number;
}

const NEVER: Stamp = { stamp: '', nextId: 1 };
const TABLES = `
  CREATE TABLE IF NOT EXISTS stamps (version TEXT, stamp TEXT, before TEXT);
  CREATE TABLE IF NOT EXISTS undo (key TEXT PRIMARY KEY, id INTEGER, time REAL, value BLOB)`;
const REBUILT_AT_ONCE = 2000;
/** The system caches the file too. This share of its pages holds the inner ones of every tree. */
const CACHE = { share: 0.01, leastPages: 1000, mostPages: 8000 };

export const stampKeyOf = (stage: string): string => `disk:${stage}`;

/** Rows on disk that remember what changed since the last checkpoint. */
export class TrackedDisk<Row extends object = object> {
  readonly rows: Rows<Row>;
  readonly layout: DiskLayout<Row>;
  readonly #database: Database;
  readonly #stage: string;
  readonly #remember;
  readonly #changed = new Set<string>();
  #stamp: string;
  /** What an erasure took is kept nowhere, so a checkpoint that holds one cannot be undone. */
  #hasErased = false;

  /** Takes its stamp from the snapshot. Call `resume`, `rebuild` or `load` next. */
  constructor(stage: string, layout: DiskLayout<Row>, database: Database, snapshot: Snapshot) {
    database.exec(TABLES);
    this.#database = database;
    this.#stage = stage;
    this.layout = layout;
    this.#remember = database.prepare('INSERT INTO undo VALUES (?, ?, ?, ?)');
    this.rows = new Rows(database, layout, (key, old) => this.#note(key, old));
    const saved = snapshot.get(this.#stampKey);
    const { stamp, nextId }: Stamp = saved ? JSON.parse(String(saved)) : NEVER;
    this.#stamp = stamp;
    this.rows.nextId = nextId;
  }

  get #stampKey(): string {
    return stampKeyOf(this.#stage);
  }

  get #prefix(): string {
    return `${BULK_PREFIX}${this.#stage}:`;
  }

  /** Brings the file to the checkpoint, where it is there already or one ahead. Says whether it could. */
  async resume(): Promise<boolean> {
    const own = this.#database.prepare<[], Record<string, string>>('SELECT * FROM stamps').get();
    if (own?.['version'] !== this.layout.version || ![own['stamp'], own['before']].includes(this.#stamp))
      return false;
    this.#database.exec('BEGIN');
    if (own['stamp'] !== this.#stamp) {
      const undone = this.#database.prepare<[], Stored & { key: string }>('SELECT * FROM undo').all();
      await inSlices(undone, (old) => this.rows.put(old.key, old.id === null ? undefined : old));
    }
    this.#commit(null);
    await inSlices(this.rows.filter(), () => {});
    return true;
  }

  /** Fills an empty file from the checkpoint. */
  async rebuild(lease: Pick<Lease, 'bulk'>): Promise<void> {
    let count = 0;
    this.#database.exec('BEGIN');
    for await (const change of this.#stamp === NEVER.stamp ? [] : lease.bulk()) {
      this.#apply(change);
      if (++count % REBUILT_AT_ONCE === 0) this.#database.exec('COMMIT; BEGIN');
    }
    this.#commit(null);
    await inSlices(this.rows.filter(), () => {});
  }

  /** The same from a snapshot that holds the bulk keys too, as a runtime without a log keeps it. */
  load(snapshot: Snapshot): this {
    for (const change of snapshot) this.#apply(change);
    for (const _ of this.rows.filter());
    return this;
  }

  erase(user: string): void {
    for (const key of this.rows.keysOf(user)) {
      this.#hasErased = true;
      this.rows.delete(key);
    }
  }

  /** Commits the file, and gives the same for the checkpoint. That must be stored before the next call. */
  freezeChanges(): Change[] {
    if (this.#changed.size === 0) return [];
    const changes = Array.from(this.#changed, (key): Change => [
      this.#prefix + key,
      bytesOf(this.rows.stored(key)),
    ]);
    const before = this.#stamp;
    this.#stamp = randomUUID();
    this.#commit(this.#hasErased ? null : before);
    if (this.#hasErased) scrub(this.#database);
    this.#hasErased = false;
    this.#changed.clear();
    const stamp: Stamp = { stamp: this.#stamp, nextId: this.rows.nextId };
    return [...changes, [this.#stampKey, Buffer.from(JSON.stringify(stamp))]];
  }

  /** Leaves out all since the last call of `freezeChanges`. */
  close(): void {
    this.#database.close();
  }

  #note(key: string, old: Stored | undefined): void {
    if (this.#changed.size === 0) this.#database.exec('BEGIN; DELETE FROM undo');
    if (this.#changed.has(key)) return;
    this.#changed.add(key);
    this.#remember.run(key, old?.id ?? null, old?.time ?? null, old?.value ?? null);
  }

  #commit(before: string | null): void {
    this.#database.exec(before === null ? 'DELETE FROM stamps; DELETE FROM undo' : 'DELETE FROM stamps');
    this.#database
      .prepare('INSERT INTO stamps VALUES (?, ?, ?)')
      .run(this.layout.version, this.#stamp, before);
    this.#database.exec('COMMIT');
    const wanted = Math.round(CACHE.share * Number(this.#database.pragma('page_count', { simple: true })));
    this.#database.pragma(`cache_size = ${Math.min(CACHE.mostPages, Math.max(CACHE.leastPages, wanted))}`);
  }

  #apply([key, bytes]: Change): void {
    if (key.startsWith(this.#prefix)) this.rows.put(key.slice(this.#prefix.length), storedOf(bytes));
  }
}

/** In a checkpoint, a row is its number and its time as doubles, and then its value. */
function bytesOf(stored: Stored | undefined): Buffer | null {
  return stored
    ? Buffer.concat([new Uint8Array(Float64Array.of(stored.id, stored.time).buffer), stored.value])
    : null;
}

function storedOf(bytes: Buffer | null): Stored | undefined {
  return bytes
    ? { id: bytes.readDoubleLE(), time: bytes.readDoubleLE(8), value: bytes.subarray(16) }
    : undefined;
}

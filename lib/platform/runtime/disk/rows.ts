import { LRUCache } from 'lru-cache';
import { deserialize, serialize } from 'node:v8';
import type { Database } from '../../sqlite/database.ts';
import type { Disk, DiskLayout, Hit } from './disk.ts';
import { Presence } from './presence.ts';

/** Rows are numbered as they are set. */
export interface Stored {
  id: number;
  time: number;
  value: Buffer;
}

const TABLES = `
  CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, time REAL, value BLOB);
  CREATE INDEX IF NOT EXISTS rows_by_time ON rows (time);
  CREATE TABLE IF NOT EXISTS terms (term INTEGER, id INTEGER, note, PRIMARY KEY (term, id)) WITHOUT ROWID`;
const CACHED_ROWS = 1000;
/** At one tick. A long standstill is made up for bit by bit. */
const MOST_EXPIRED = 500;
const TERMS_AT_ONCE = 20_000;

/** A stage's rows and their terms in SQLite. It tells of each key before it changes. */
export class Rows<Row extends object> implements Disk<Row> {
  readonly #layout: DiskLayout<Row>;
  readonly #sql;
  readonly #changing: (key: string, old: Stored | undefined) => void;
  readonly #cache = new LRUCache<number, Row>({ max: CACHED_ROWS });
  #presence: Presence | undefined;
  /** No row is older. */
  #oldest = -Infinity;
  size: number;
  nextId = 1;

  constructor(
    database: Database,
    layout: DiskLayout<Row>,
    changing: (key: string, old: Stored | undefined) => void,
  ) {
    database.exec(TABLES);
    const rows = <Result>(sql: string) => database.prepare<unknown[], Result>(sql);
    const column = <Result>(sql: string) => rows<Result>(sql).pluck();
    const hits = (rest: string) => rows<Hit<never>>(`SELECT term, id, note FROM terms WHERE ${rest}`).raw();
    this.#sql = {
      stored: rows<Stored>('SELECT id, time, value FROM rows WHERE key = ?'),
      value: column<Buffer>('SELECT value FROM rows WHERE id = ?'),
      id: column<number>('SELECT id FROM rows WHERE key = ?'),
      ids: column<number>('SELECT id FROM rows WHERE key >= ? AND key < ? ORDER BY key'),
      keys: column<string>('SELECT key FROM rows WHERE key >= ? AND key < ?'),
      before: column<string>(`SELECT key FROM rows WHERE time < ? ORDER BY time, id LIMIT ${MOST_EXPIRED}`),
      oldest: column<number | null>('SELECT min(time) FROM rows'),
      addRow: rows('INSERT INTO rows VALUES (?, ?, ?, ?)'),
      dropRow: rows('DELETE FROM rows WHERE id = ?'),
      addTerm: rows('INSERT OR IGNORE INTO terms VALUES (?, ?, ?)'),
      dropTerm: rows('DELETE FROM terms WHERE term = ? AND id = ?'),
      countTerms: column<number>('SELECT count(*) FROM terms'),
      terms: column<string>(
        `SELECT json_group_array(term) FROM (SELECT term FROM terms WHERE term > ? ORDER BY term LIMIT ${TERMS_AT_ONCE})`,
      ),
      find: hits('term IN (SELECT value FROM json_each(?)) ORDER BY term, id'),
      up: hits('term >= ? AND term < ? ORDER BY term, id LIMIT ?'),
      down: hits('term <= ? AND term > ? ORDER BY term DESC, id DESC LIMIT ?'),
    };
    this.#layout = layout;
    this.#changing = changing;
    this.size = column<number>('SELECT count(*) FROM rows').get()!;
  }

  get isFull(): boolean {
    return this.size >= (this.#layout.mostRows ?? Infinity);
  }

  get(key: string): Row | undefined {
    const id = this.#sql.id.get(key);
    return id === undefined ? undefined : this.at(id);
  }

  at(id: number): Row {
    let row = this.#cache.get(id);
    if (!row) this.#cache.set(id, (row = deserialize(this.#sql.value.get(id)!) as Row));
    return row;
  }

  between(from: string, to: string): Row[] {
    return this.#sql.ids.all(from, to).map((id) => this.at(id));
  }

  set(key: string, row: Row, time: number): void {
    this.#changing(key, this.stored(key));
    this.put(key, { id: this.nextId++, time, value: serialize(row) });
  }

  delete(key: string): void {
    const old = this.stored(key);
    if (!old) return;
    this.#changing(key, old);
    this.put(key, undefined);
  }

  mayHold(term: number): boolean {
    return this.#presence?.mayHold(term) ?? true;
  }

  find<Note>(terms: number[]): Array<Hit<Note>> {
    return terms.length > 0 ? this.#sql.find.all(JSON.stringify(terms)) : [];
  }

  scan<Note>(from: number, to: number, most: number): Array<Hit<Note>> {
    return (from < to ? this.#sql.up : this.#sql.down).all(from, to, most);
  }

  stored(key: string): Stored | undefined {
    return this.#sql.stored.get(key);
  }

  /** Puts a stored row, or none, in the place of a key, and tells nobody. */
  put(key: string, stored: Stored | undefined): void {
    const [sql, old] = [this.#sql, this.#sql.id.get(key)];
    if (old !== undefined) {
      for (const [term] of this.#layout.termsOf(this.at(old), key)) sql.dropTerm.run(term, old);
      sql.dropRow.run(old);
      this.#cache.delete(old);
      this.size--;
    }
    if (!stored) return;
    sql.addRow.run(stored.id, key, stored.time, stored.value);
    for (const [term, note] of this.#layout.termsOf(this.at(stored.id), key)) {
      sql.addTerm.run(term, stored.id, note);
      this.#presence?.add(term);
    }
    this.size++;
    this.#oldest = Math.min(this.#oldest, stored.time);
    if (this.#presence?.isWorn) for (const _ of this.filter());
  }

  /** Makes the filter anew, in steps. */
  *filter(): Generator<void> {
    if (!this.#layout.filtered) return;
    const presence = new Presence(this.#sql.countTerms.get()!);
    for (
      let after = -Infinity, terms: number[];
      (terms = JSON.parse(this.#sql.terms.get(after)!)).length > 0;
      yield
    ) {
      for (const term of terms) presence.add(term);
      after = terms.at(-1)!;
    }
    this.#presence = presence;
  }

  /** The time of the oldest row; infinite where there is none. */
  oldest(): number {
    return (this.#oldest = this.#sql.oldest.get() ?? Infinity);
  }

  expire(now: number): void {
    const limit = now - (this.#layout.keepMs ?? Infinity);
    if (this.#oldest >= limit) return;
    for (const key of this.#sql.before.all(limit)) this.delete(key);
    this.oldest();
  }

  /** The keys that start with the user's id and a slash, after which comes the digit 0. */
  keysOf(user: string): string[] {
    return this.#sql.keys.all(`${user}/`, `${user}0`);
  }
}

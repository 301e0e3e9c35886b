import type { Database, Statement } from '../../sqlite.ts';
import type { Entry, NewEntry, Topic } from '../log.ts';

const BATCH_ENTRIES = 500;
/** About a tenth of a second of work. Node accepts one connection between batches, so long ones would lock devices out. */
const BATCH_BYTES = 512 << 10;

type Row = [
  offset: number,
  time: number,
  key: string,
  stream: string | null,
  sourceOffset: number,
  ordinal: number,
  value: Buffer | null,
];

/** One topic of the embedded log. Offsets start at 1 and are never used twice. */
export class TopicTable {
  readonly #topic: Topic;
  readonly #insert: Statement;
  readonly #select: Statement<[{ from: number; to: number; key: string | null }], Row>;
  readonly #start: Statement<[], number | null>;
  readonly #last: Statement<[], number>;
  readonly #trim: Statement<[number, number]>;
  /** Only for the compacted topic. */
  readonly #supersede: Statement<[string]> | undefined;

  constructor(database: Database, topic: Topic) {
    const table = `"${topic}"`;
    database.exec(`CREATE TABLE IF NOT EXISTS ${table} (
      offset INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, key TEXT,
      source_stream TEXT, source_offset INTEGER, source_ordinal INTEGER, value BLOB)`);
    const query = <Result>(sql: string) => database.prepare<unknown[], Result>(sql);
    this.#topic = topic;
    this.#insert = query(`INSERT INTO ${table} VALUES (NULL, ?, ?, ?, ?, ?, ?)`);
    this.#select = query<Row>(
      `SELECT * FROM ${table} WHERE offset >= @from AND offset < @to AND (@key IS NULL OR key = @key) ORDER BY offset`,
    ).raw();
    this.#start = query<number | null>(`SELECT min(offset) FROM ${table}`).pluck();
    this.#last = query<number>(`SELECT seq FROM sqlite_sequence WHERE name = '${topic}'`).pluck();
    if (topic === 'registry') {
      database.exec('CREATE INDEX IF NOT EXISTS registry_by_key ON registry (key)');
      this.#supersede = query('DELETE FROM registry WHERE key = ?');
      this.#trim = query('DELETE FROM registry WHERE value IS NULL AND time < ? AND offset < ?');
    } else {
      this.#trim = query(
        `DELETE FROM ${table} WHERE time < ? AND offset < min(?, (SELECT min(offset) FROM ${table}) + ${BATCH_ENTRIES})`,
      );
    }
  }

  /** The offset that the next entry will get. */
  get end(): number {
    return (this.#last.get() ?? 0) + 1;
  }

  get start(): number {
    return this.#start.get() ?? this.end;
  }

  insert({ key, value, time, source }: NewEntry, now: number): void {
    this.#supersede?.run(key);
    const stamp = this.#topic === 'samples' ? now : (time ?? now);
    this.#insert.run(stamp, key, source?.stream, source?.offset, source?.ordinal, value);
  }

  /** One batch of the entries in a range of offsets, perhaps of one key alone. */
  read(from: number, to = Number.MAX_SAFE_INTEGER, only: string | null = null): Entry[] {
    const entries: Entry[] = [];
    let bytes = 0;
    for (const row of this.#select.iterate({ from, to, key: only })) {
      const [offset, time, key, stream, sourceOffset, ordinal, value] = row;
      const source = stream === null ? undefined : { stream, offset: sourceOffset, ordinal };
      entries.push({ topic: this.#topic, partition: 0, offset, time, key, source, value });
      bytes += value?.length ?? 0;
      if (entries.length >= BATCH_ENTRIES || bytes >= BATCH_BYTES) break;
    }
    return entries;
  }

  /** Deletes one batch of the entries that lie before both a time and an offset. Tells whether there were any. */
  trim(time: number, offset: number): boolean {
    return this.#trim.run(time, offset).changes > 0;
  }
}

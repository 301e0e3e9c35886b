import Database from 'better-sqlite3';
import { existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FORMAT, refuseNewer } from '../format.ts';
import { messageOf, Refusal } from '../refusal.ts';

export type { Database, RunResult, Statement } from 'better-sqlite3';

export const LOG_FILE = 'log.sqlite';
export const STATE_FILE = 'state.sqlite';
export const BOOKS_FILE = 'books.sqlite';
export const RESULTS_FILE = 'results.sqlite';
/** Notes that a restore must not undo. It is added to, never replaced. */
export const JOURNAL_FILE = 'journal.jsonl';
/** In the order in which a backup reads them: no checkpoint may be ahead of the log, or of the results. */
export const DATABASES = [STATE_FILE, BOOKS_FILE, LOG_FILE, RESULTS_FILE];
/** While this file is in a data folder, no server starts there. It says why. */
export const BARRED_FILE = 'DO-NOT-START';

const BUSY_MS = 5000;
/** Reading a larger file through would hold the start up. Only the start of each of its trees is read. */
const MOST_CHECKED_BYTES = 256 << 20;

export const damaged = (file: string, cause: string): Refusal =>
  new Refusal(
    `${file} cannot be used: ${cause}. Its folder is left as it is: restore a backup with \`truestride restore BACKUP --replace\`.`,
  );

/** Opens a database, or makes one in a folder that only its owner can read. An emptied or damaged one is refused. */
export function openDatabase(file: string): Database.Database {
  if (!existsSync(file)) {
    // It gets its name only once it has a format, so a file without one is never new.
    connect(`${file}.new`, BUSY_MS, (draft) => draft.pragma(`user_version = ${FORMAT}`)).close();
    renameSync(`${file}.new`, file);
  }
  const { size } = statSync(file);
  // SQLite would take it for a new one, and delete its write-ahead log.
  if (size === 0) throw damaged(file, 'it is empty');
  const database = reopenDatabase(file);
  try {
    if (size > MOST_CHECKED_BYTES) readRoots(database);
    else if (database.pragma('quick_check(1)', { simple: true }) !== 'ok')
      throw new Error('some of its pages are damaged');
    return database;
  } catch (error) {
    database.close();
    throw damaged(file, messageOf(error));
  }
}

/** Throws where a table or an index cannot be entered. Damage further in stops the task or query that meets it. */
function readRoots(database: Database.Database): void {
  const queries = database.prepare<[], string>(`
    SELECT format('SELECT 1 FROM "%w" NOT INDEXED LIMIT 1', name) FROM sqlite_schema WHERE type = 'table'
    UNION ALL
    SELECT format('SELECT 1 FROM "%w" INDEXED BY "%w" LIMIT 1', tables.name, indexes.name)
    FROM sqlite_schema AS tables, pragma_index_list(tables.name) AS indexes WHERE NOT indexes.partial`);
  for (const query of queries.pluck().all()) database.prepare(query).get();
}

/** Another connection to a database that `openDatabase` has checked. Deleted rows are overwritten, not just unlinked. */
export function reopenDatabase(file: string): Database.Database {
  return connect(file, BUSY_MS, (database) => {
    const format = Number(database.pragma('user_version', { simple: true }));
    refuseNewer(format, file);
    if (format === 0 && !database.prepare('SELECT 1 FROM sqlite_schema').get())
      throw damaged(file, 'it is empty');
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = FULL');
    database.pragma('secure_delete = ON');
    // The system caches the file too, and a process has up to seven connections.
    database.pragma('cache_size = -4000');
    // Each user's newest page is written again and again; this copies it to the database less often.
    database.pragma('wal_autocheckpoint = 8000');
    if (format < FORMAT) database.pragma(`user_version = ${FORMAT}`);
  });
}

/** Keeps every other writer out of a data folder. The system ends the lock with the process, however that ends. */
export function lockFolder(folder: string): { close(): void } {
  return connect(join(folder, 'lock'), 0, (database) => {
    try {
      database.pragma('journal_mode = MEMORY');
      database.exec('BEGIN EXCLUSIVE');
    } catch (error) {
      if (!(error instanceof Database.SqliteError) || error.code !== 'SQLITE_BUSY') throw error;
      throw new Refusal(`Another Truestride is using ${folder}. Stop it, or choose another --data-dir.`);
    }
  });
}

/** Empties the write-ahead log, where copies of deleted rows would linger. Waits for a query, but not for a backup. */
export function scrub(database: Database.Database): void {
  database.pragma('busy_timeout = 100');
  try {
    database.pragma('wal_checkpoint(TRUNCATE)');
  } finally {
    database.pragma(`busy_timeout = ${BUSY_MS}`);
  }
}

function connect(file: string, timeout: number, prepare: (database: Database.Database) => void) {
  let database: Database.Database | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    database = new Database(file, { timeout });
    prepare(database);
    return database;
  } catch (error) {
    database?.close();
    if (error instanceof Refusal) throw error;
    if (error instanceof Database.SqliteError && /CORRUPT|NOTADB/.test(error.code))
      throw damaged(file, error.message);
    throw new Refusal(
      `Cannot open ${file}: ${messageOf(error)}. Check the folder's permissions and free space, or restore a backup.`,
    );
  }
}

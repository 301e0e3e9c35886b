// Where the rows of stages lie, and who may use which file.
import Database from 'better-sqlite3';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Lease, Snapshot } from '../../log/log.ts';
import { MINUTE } from '../../time.ts';
import type { DiskLayout } from './disk.ts';
import { TrackedDisk } from './tracked.ts';

/** A file that nobody holds waits this long for its partition to come back. It would keep erased users otherwise. */
export const ABANDONED_MS = 15 * MINUTE;

const codeOf = (error: unknown): string =>
  error instanceof Database.SqliteError ? error.code : error instanceof Error ? codeOf(error.cause) : '';

export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error));

export function diskInMemory<Row extends object>(
  stage: string,
  layout: DiskLayout<Row>,
  snapshot: Snapshot,
): TrackedDisk<Row> {
  return new TrackedDisk(stage, layout, new Database(':memory:'), snapshot).load(snapshot);
}

/** The rows of a stage on a partition, as its checkpoint has them. Processes that share a folder take a file each. */
export async function openDisk<Row extends object>(
  folder: string,
  stage: string,
  layout: DiskLayout<Row>,
  lease: Pick<Lease, 'partition' | 'snapshot' | 'bulk'>,
): Promise<{ disk: TrackedDisk<Row>; file: string }> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let copy = 1; ; copy++) {
    const file = join(folder, `${stage}-${lease.partition}.${copy}.sqlite`);
    let database: Database.Database | undefined;
    try {
      const disk = new TrackedDisk(stage, layout, (database = hold(file)), lease.snapshot);
      if (await disk.resume()) return { disk, file };
    } catch (error) {
      database?.close();
      if (codeOf(error).startsWith('SQLITE_BUSY')) continue;
      if (!isDamage(error)) throw error;
    }
    database?.close();
    removeDisk(file);
    try {
      const disk = new TrackedDisk(stage, layout, (database = hold(file)), lease.snapshot);
      await disk.rebuild(lease);
      return { disk, file };
    } catch (error) {
      database?.close();
      throw error;
    }
  }
}

export function removeDisk(file: string): void {
  for (const end of ['-wal', '']) rmSync(file + end, { force: true });
}

/** Removes the files of partitions that have gone to other machines. */
export function removeAbandoned(folder: string, now: number): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    if (!name.endsWith('.sqlite') || statSync(file).mtimeMs > now - ABANDONED_MS) continue;
    try {
      hold(file).close();
    } catch (error) {
      if (!isDamage(error)) continue;
    }
    removeDisk(file);
  }
}

/** Opens a file, and keeps everybody else out until it is closed. A power cut may cost its last commits. */
function hold(file: string): Database.Database {
  const database = new Database(file, { timeout: 0 });
  try {
    database.exec(`
      PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      PRAGMA secure_delete = ON; BEGIN EXCLUSIVE; COMMIT`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

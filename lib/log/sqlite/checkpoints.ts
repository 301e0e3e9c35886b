import type { Database } from '../../sqlite.ts';
import type { Changes, Lease } from '../log.ts';

/** The tasks' offsets and state. Each lease raises its task's epoch, which fences the leases before it. */
export class Checkpoints {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
    database.exec(`
      CREATE TABLE IF NOT EXISTS tasks (task TEXT PRIMARY KEY, epoch INTEGER, next_offset INTEGER);
      CREATE TABLE IF NOT EXISTS state (task TEXT, key TEXT, value BLOB, PRIMARY KEY (task, key))`);
  }

  offsetOf(task: string): number {
    const select = this.#database.prepare<[string], number>('SELECT next_offset FROM tasks WHERE task = ?');
    return select.pluck().get(task) ?? 0;
  }

  lease(task: string): Lease {
    const database = this.#database;
    // In a transaction, because a failed commit behind RETURNING would go unnoticed.
    const raise = database.prepare<[string], number>(
      'INSERT INTO tasks VALUES (?, 0, 0) ON CONFLICT DO UPDATE SET epoch = epoch + 1 RETURNING epoch',
    );
    const epoch = database.transaction(() => raise.pluck().get(task))();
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
      snapshot: new Map(stored.raw().iterate(task)),
      checkpoint: async (nextOffset, changes) => save(nextOffset, changes),
    };
  }
}

// The stage's state lies in the books, member by member. Only the members of a batch are in memory.
import { LRUCache } from 'lru-cache';
import { upsertAll } from '../../../lib/platform/database/database.ts';
import { newId } from '../../../lib/platform/ids.ts';
import { groupBy, sum } from '../../../lib/platform/lists.ts';
import type { Change, Snapshot } from '../../../lib/platform/log/log.ts';
import type { Database } from '../../shared/books/tables.ts';

/** Before each key in the stage's snapshot. */
export const STATE_PREFIX = 'ledger:';
/** Enough for about a thousand members who exercise at once. Any others are read again when they are needed. */
const CACHED_BYTES = 16 << 20;
/** What a cached value costs beside its bytes. */
const OVERHEAD_BYTES = 300;

/** One member's papers, by their key in the snapshot. */
interface Dossier {
  stamp: string;
  papers: Snapshot;
}

export const ownerOf = (key: string) => key.slice(STATE_PREFIX.length).split('/', 1)[0];

export class Papers {
  /** It may hold what a failed transaction wrote, but then under a stamp that the books do not have. */
  readonly #cache = new LRUCache<string, Dossier>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ papers }) =>
      OVERHEAD_BYTES + sum(Array.from(papers.values(), ({ length }) => length + OVERHEAD_BYTES)),
  });

  /** The state of these members, who must be locked. */
  async read(transaction: Database, users: string[]): Promise<Snapshot> {
    const snapshot: Snapshot = new Map();
    if (users.length === 0) return snapshot;
    const stamps = await transaction
      .selectFrom('dossiers')
      .select(['user', 'stamp'])
      .where('user', 'in', users)
      .execute();
    const unread: string[] = [];
    for (const { user, stamp } of stamps) {
      const cached = this.#cache.get(user);
      if (cached?.stamp === stamp) for (const [key, value] of cached.papers) snapshot.set(key, value);
      else unread.push(user);
    }
    if (unread.length === 0) return snapshot;
    for (const { key, value } of await transaction
      .selectFrom('papers')
      .selectAll()
      .where('user', 'in', unread)
      .execute())
      snapshot.set(STATE_PREFIX + key, value);
    return snapshot;
  }

  /** Stores the changes to a snapshot that holds all the papers of their members. */
  async write(
    transaction: Database,
    snapshot: Snapshot,
    changes: Change[],
    partitionOf: (user: string) => number,
  ): Promise<void> {
    const before = groupBy(snapshot, ([key]) => ownerOf(key));
    const dossiers = [];
    for (const [user, own] of groupBy(changes, ([key]) => ownerOf(key))) {
      const papers: Snapshot = new Map(before.get(user));
      const removed: string[] = [];
      for (const [key, value] of own) {
        if (value) papers.set(key, value);
        else if (papers.delete(key)) removed.push(key.slice(STATE_PREFIX.length));
      }
      if (removed.length > 0)
        await transaction.deleteFrom('papers').where('user', '=', user).where('key', 'in', removed).execute();
      const stamp = newId();
      this.#cache.set(user, { stamp, papers });
      dossiers.push({ user, stamp, partition: partitionOf(user), wakeAt: firstTimerOf(papers) });
    }
    const rows = changes.flatMap(([key, value]) =>
      value ? [{ user: ownerOf(key), key: key.slice(STATE_PREFIX.length), value }] : [],
    );
    await upsertAll(transaction, 'papers', ['user', 'key'], rows);
    await upsertAll(transaction, 'dossiers', ['user'], dossiers);
  }

  forget(user: string): void {
    this.#cache.delete(user);
  }
}

/** A stored value starts with its timer, which is NaN where it has none. */
function firstTimerOf(papers: Snapshot): number | null {
  const timers = Array.from(papers.values(), (value) => value.readDoubleLE()).filter(Number.isFinite);
  return timers.length > 0 ? Math.ceil(timers.reduce((a, b) => Math.min(a, b))) : null;
}

/** Members of a partition whose timers are due, longest due first. */
export async function dueMembers(database: Database, partition: number, now: number, limit: number) {
  const due = database
    .selectFrom('dossiers')
    .select('user')
    .where('partition', '=', partition)
    .where('wakeAt', '<=', now);
  return (await due.orderBy('wakeAt').limit(limit).execute()).map(({ user }) => user);
}

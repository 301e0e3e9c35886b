// Release 0.1.0 kept the books in a stage's state, the store and the `registry` topic. This moves them into the database.
import type { Change, Lease, Log } from '../../../lib/platform/log/log.ts';
import type { ResultType, Store } from '../../../lib/platform/store/store.ts';
import { readable } from '../../../schemas/entries.ts';
import type { Result } from '../../../schemas/records.ts';
import { isResult, STORED_TYPES, tables } from '../../../schemas/tables.ts';
import { leasesOf } from '../../host/leases.ts';
import { EMBEDDED_TASK } from '../../host/layout.ts';
import type { Runtime } from '../../host/service.ts';
import { lockCounter, readCounter, setCounter } from '../../shared/books/counters.ts';
import { openMarkers } from '../../shared/books/markers.ts';
import { STATE_PREFIX } from '../database/papers.ts';
import { importBooks } from './books.ts';
import { dropPlainMarkers, noteErasuresAndGaps } from './journal.ts';
import { readRegistry, type Released } from './released.ts';

/** The values of the counter `upgrade`. */
const [IMPORTED, FINISHED] = [1, 2];
const TOPICS = ['ledger', 'alerts'] as const;
const MOVED_TYPES = (Object.keys(tables) as ResultType[]).filter((type) => !STORED_TYPES.includes(type));
/** Later than any row, and early enough for InfluxDB. */
const END_OF_TIME = 9e12;

/**
 * 1. Store the results that the release's sink had not stored yet.
 * 2. Import everything, in one transaction. Until it is committed, the release's data is all still there.
 * 3. Delete the old copies.
 *
 * After a crash it runs again: steps 1 and 3 can be repeated, and step 2 is then skipped or done whole.
 */
export async function upgrade(runtime: Runtime): Promise<void> {
  const { log, logger, settings } = runtime;
  const database = await runtime.database();
  const onKafka = settings.kafkaBrokers.length > 0;
  const done = await readCounter(database, 'upgrade');
  if (onKafka ? !(await log.hasRun('ledger')) : done === FINISHED) return;
  const registry = await readRegistry(log);
  if (!onKafka && registry.size === 0 && !(await log.hasRun(EMBEDDED_TASK)))
    return setCounter(database, 'upgrade', FINISHED);

  logger.warn(
    'Moving the books of release 0.1.0 into the database. That release cannot be started on this data again.',
  );
  const store = await runtime.store();
  const { leases, release } = await (onKafka
    ? leasesOf(log, 'ledger', 'findings')
    : leasesOf(log, 'pipeline', 'samples'));
  try {
    if (done < IMPORTED) {
      // 1.
      for (const topic of TOPICS) await finishStoring(log, store, topic);
      // 2.
      const markers = await openMarkers(database, settings.markerKey);
      const released: Released = { registry, store, snapshots: leases.map(({ snapshot }) => snapshot) };
      await noteErasuresAndGaps(released, markers, runtime);
      await database.transaction().execute(async (transaction) => {
        if ((await lockCounter(transaction, 'upgrade')) >= IMPORTED) return;
        await importBooks(transaction, released, markers, runtime);
        await setCounter(transaction, 'upgrade', IMPORTED);
      });
    }
    // 3.
    await (onKafka ? handOverCases(leases, log) : dropLedgerState(leases[0]));
  } finally {
    await release();
  }
  for (const type of MOVED_TYPES) await store.expire(type, END_OF_TIME);
  await log.append(Array.from(registry.keys(), (key) => ({ topic: 'registry', key, value: null })));
  await dropPlainMarkers(settings);
  for (const topic of TOPICS) await log.retire(`sink-${topic}`);
  if (onKafka) await log.retire('ledger');
  await setCounter(database, 'upgrade', FINISHED);
  logger.warn('The books are moved.');
}

async function finishStoring(log: Log, store: Store, topic: (typeof TOPICS)[number]): Promise<void> {
  const { leases, release } = await leasesOf(log, `sink-${topic}`, topic);
  await release();
  const results: Result[] = [];
  for await (const entry of log.entriesOf(topic)) {
    const record = entry.offset >= (leases[entry.partition].offset ?? 0) ? readable(entry) : undefined;
    if (record && isResult(record)) results.push(record);
    if (results.length >= 5000 || (results.length > 0 && record?.type === 'Erase'))
      await store.write(results.splice(0));
    if (record?.type !== 'Erase') continue;
    for (const type of MOVED_TYPES) if (tables[type].topic === topic) await store.erase(type, record.user);
  }
  if (results.length > 0) await store.write(results);
}

/** The task `ledger` also ran the stage `cases`, which goes on from the same place under its own name. */
async function handOverCases(old: Lease[], log: Log): Promise<void> {
  const { leases, release } = await leasesOf(log, 'cases', 'findings');
  try {
    for (const [partition, { offset, snapshot }] of old.entries()) {
      if (offset === undefined || leases[partition].offset !== undefined) continue;
      await leases[partition].checkpoint(
        offset,
        [...snapshot].filter(([key]) => !key.startsWith(STATE_PREFIX)),
      );
    }
  } finally {
    await release();
  }
}

function dropLedgerState(lease: Lease): Promise<void> {
  const keys = [...lease.snapshot.keys()].filter((key) => key.startsWith(STATE_PREFIX));
  return lease.checkpoint(
    lease.offset ?? 0,
    keys.map((key): Change => [key, null]),
  );
}

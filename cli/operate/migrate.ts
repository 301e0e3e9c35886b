// Moves a pilot from the embedded data folder to Kafka, InfluxDB and PostgreSQL. Until its last step it can be run again.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOPICS } from '../../schemas/topics.ts';
import { BULK_PREFIX, type Change, type Lease, type Log } from '../../lib/platform/log/log.ts';
import { Refusal } from '../../lib/platform/refusal.ts';
import { NOBODY } from '../../services/shared/rewards/names.ts';
import { EMBEDDED_TASK, layOut } from '../../services/host/layout.ts';
import { openLog, openStore } from '../../services/host/storage.ts';
import { startProcess } from '../../services/host/process.ts';
import { readable } from '../../schemas/entries.ts';
import type { Runtime } from '../../services/host/service.ts';
import { readSettings, type Settings } from '../../services/host/settings.ts';
import type { AnyStage } from '../../lib/platform/runtime/stage.ts';
import { BARRED_FILE, LOG_FILE } from '../../lib/platform/sqlite/database.ts';
import { STORED_TYPES } from '../../schemas/tables.ts';
import type { Store } from '../../lib/platform/store/store.ts';
import { SECOND } from '../../lib/platform/time.ts';
import { loadServices, loadTasks, SERVICE_NAMES } from '../../services/index.ts';
import { leasesOf } from '../../services/host/leases.ts';
import { journalOf } from '../../services/shared/books/journal.ts';
import { openBooks } from '../../services/shared/books/open.ts';
import { copyBooks, copyJournal } from './move-books.ts';
import { stampKeyOf } from '../../lib/platform/runtime/disk/tracked.ts';

export async function migrate(flags: { dataDir?: string }): Promise<void> {
  const settings = readSettings(flags);
  const { dataDir, kafkaBrokers, influxUrl, postgresUrl, kafkaPrefix } = settings;
  if (kafkaBrokers.length === 0 || !influxUrl || !postgresUrl)
    throw new Refusal(
      'Say where the data goes: set TRUESTRIDE_KAFKA_BROKERS, TRUESTRIDE_INFLUX_URL and TRUESTRIDE_POSTGRES_URL.',
    );
  if (!existsSync(join(dataDir, LOG_FILE)))
    throw new Refusal(`${dataDir} holds no embedded log. Name the pilot's folder with --data-dir.`);

  const embedded: Settings = {
    ...settings,
    kafkaBrokers: [],
    influxUrl: undefined,
    postgresUrl: undefined,
    logLevel: 'error',
  };
  const { logger, models } = await finishWork(embedded);
  const open: Array<{ close(): Promise<void> }> = [];
  const closing = async <Part extends Log | Store>(opening: Promise<Part>) => (
    open.push(await opening),
    opening
  );
  try {
    const [books, database] = [await openBooks(embedded), await openBooks(settings)];
    open.push(...[books, database].map((each) => ({ close: () => each.destroy() })));
    const storeOf = (where: Settings) => closing(openStore(where, async () => books));
    const [from, results] = [await closing(openLog(embedded, logger)), await storeOf(embedded)];
    const [log, store] = [await closing(openLog(settings, logger)), await storeOf(settings)];
    await requireUnused(log, kafkaPrefix);

    const chains = await loadTasks({ settings, models });
    const tasks = await layOut(chains, { settings, log });
    const leases = await Promise.all(tasks.map(([name, [{ input }]]) => leasesOf(log, name, input)));
    const [pilot] = (await leasesOf(from, EMBEDDED_TASK, 'samples')).leases;
    for (const [i, [name, stages]] of tasks.entries()) {
      for (const lease of leases[i].leases) await lease.checkpoint(0, shareOf(pilot, stages, lease, log));
      console.log(`Moved the state of ${name}.`);
    }
    console.log(`Moved ${await copyResults(results, store)} results.`);
    console.log(`Moved ${await copyBooks(books, database, log)} rows of the books.`);
    await copyJournal(journalOf(embedded, from), journalOf({ ...settings, journal: undefined }, log));

    const reason = `Its data was moved to Kafka (${kafkaPrefix}). Running both would pay the same steps twice.\n`;
    await writeFile(join(dataDir, BARRED_FILE), reason, { flush: true });
    console.log(`Start the services with these settings. ${dataDir} is closed: delete it once they run.`);
  } finally {
    for (const part of open.toReversed()) await part.close();
  }
}

/** Runs the stages and the sink until no accepted sample waits, so that state and results say it all. */
async function finishWork(settings: Settings): Promise<Runtime> {
  const services = await loadServices(SERVICE_NAMES.filter((name) => name !== 'ingest' && name !== 'api'));
  const { runtime, stop } = await startProcess(services, { ...settings, host: '127.0.0.1', port: 0 });
  for (let waiting; (waiting = await runtime.log.backlog(TOPICS)) > 0; await sleep(SECOND)) {
    console.error(`Finishing the pilot's work: ${waiting} records wait.`);
  }
  await stop();
  return runtime;
}

async function requireUnused(log: Log, prefix: string): Promise<void> {
  for await (const entry of log.entriesOf('samples')) {
    if (readable(entry)?.type === 'Tick') continue;
    throw new Refusal(
      `The topics of ${prefix} are in use. Choose a new TRUESTRIDE_KAFKA_PREFIX and database.`,
    );
  }
}

/** A state key starts with the key of the records that it serves. One of nobody belongs to every partition. */
async function* shareOf(pilot: Lease, stages: AnyStage[], lease: Lease, log: Log): AsyncGenerator<Change> {
  const prefixes = stages.flatMap(({ name }) => [`${name}:`, `${BULK_PREFIX}${name}:`]);
  function belongs(key: string): boolean {
    // Without its stamp, a stage would not read its rows.
    if (stages.some(({ name }) => key === stampKeyOf(name))) return true;
    const prefix = prefixes.find((each) => key.startsWith(each));
    const owner = prefix && key.slice(prefix.length).split('/')[0];
    return owner !== undefined && (owner.startsWith(NOBODY) || log.partitionOf(owner) === lease.partition);
  }

  // An earlier attempt may have left these.
  for (const key of lease.snapshot.keys()) if (!pilot.snapshot.has(key)) yield [key, null];
  for (const change of pilot.snapshot) if (belongs(change[0])) yield change;
  if (!stages.some(({ disk }) => disk)) return;
  for await (const change of pilot.bulk()) if (belongs(change[0])) yield change;
}

async function copyResults(from: Store, to: Store): Promise<number> {
  let count = 0;
  for (const type of STORED_TYPES) {
    let cursor: string | undefined;
    do {
      const { items, next } = await from.list(type, { limit: 5000, cursor });
      await to.write(items);
      count += items.length;
      cursor = next ?? undefined;
      if (cursor && count % 100_000 < items.length) console.error(`${count} results so far ...`);
    } while (cursor);
  }
  return count;
}

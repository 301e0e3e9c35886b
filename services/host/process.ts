import { pino } from 'pino';
import { createServer } from '../../lib/platform/http/server.ts';
import { tlsOf } from './tls.ts';
import type { Log } from '../../lib/platform/log/log.ts';
import { loadModels } from '../../lib/motion/models/load.ts';
import { messageOf, Refusal } from '../../lib/platform/refusal.ts';
import type { Store } from '../../lib/platform/store/store.ts';
import { runThreadedTask } from '../../lib/platform/runtime/threaded.ts';
import { threadOf } from '../../lib/platform/thread.ts';
import { SECOND } from '../../lib/platform/time.ts';
import { watchClock } from './clock-watch.ts';
import { flow } from './flow.ts';
import { layOut } from './layout.ts';
import { Metrics } from '../../lib/platform/runtime/metrics.ts';
import { Registry } from './registry.ts';
import type { Runtime, Service } from './service.ts';
import type { Settings } from './settings.ts';
import { openLog, openStore, openUsedBooks, requireUpgraded, requireWholeFolder } from './storage.ts';
import { runTask } from '../../lib/platform/runtime/task.ts';
import { stageTask, taskOptionsOf } from './stage-task.ts';
import { tidyDisks } from '../../lib/platform/runtime/disk/keeper.ts';
import { readCounter } from '../shared/books/counters.ts';
import { relayOf } from '../shared/books/outbox.ts';

/** How long a stop waits for the requests in hand. A device whose request is cut sends it again. */
const DRAIN_MS = 3 * SECOND;

/** Half of the usual. The arrays of dead records are freed only when it is full. */
const THREAD_LIMITS = { maxYoungGenerationSizeMb: 24 };

export interface Running {
  url: string;
  runtime: Runtime;
  /** Finishes the requests in hand, checkpoints every task, and closes everything. */
  stop(): Promise<void>;
}

/**
 * Starts services, given in the order of the flow, on one log and one HTTP server. With `threaded`, an
 * embedded process runs all its stages in a second thread, on ONNX Runtime.
 */
export async function startProcess(
  services: Service[],
  settings: Settings,
  { threaded = false } = {},
): Promise<Running> {
  const logger = pino({ level: settings.logLevel }, process.stderr);
  const metrics = new Metrics();
  const checks = new Map<string, () => void | Promise<void>>();
  const stops: Array<() => void | Promise<void>> = [];
  const http = await createServer(logger, metrics, () => failures(checks), tlsOf(settings));
  const stop = once(async () => {
    // Browsers hold connections on which they have asked nothing, and the server would wait for those.
    const cutting = setTimeout(() => http.server.closeAllConnections(), DRAIN_MS);
    await http.close();
    clearTimeout(cutting);
    for (const step of stops.toReversed()) await step();
  });

  async function connected<Part extends Log | Store>(name: string, opening: Promise<Part>): Promise<Part> {
    const part = await opening;
    checks.set(name, () => part.ping());
    stops.unshift(() => part.close());
    return part;
  }

  try {
    const models = await loadModels(settings.modelDirs);
    const log = await connected('log', openLog(settings, logger));
    await requireWholeFolder(settings, log);
    const relay = once(async () => relayOf(await runtime.database(), log));
    const runtime: Runtime = {
      settings,
      flow,
      taskOptions: taskOptionsOf(settings),
      logger,
      metrics,
      models,
      log,
      http,
      store: once(() => connected('store', openStore(settings, runtime.database))),
      database: once(async () => {
        const database = await openUsedBooks(settings, log);
        checks.set('database', async () => {
          await readCounter(database, 'notes');
        });
        stops.unshift(() => database.destroy());
        return database;
      }),
      registry: once(async () => {
        const registry = await Registry.open(await runtime.database(), log, settings, logger);
        keepRelaying(runtime);
        return registry;
      }),
      relay: async () => (await relay())(),
      readyWhen: (name, check) => checks.set(name, check),
      onStop: (step) => stops.push(step),
    };
    watchClock(runtime);
    for (const service of services) await service.upgrade?.(runtime);
    await requireUpgraded(settings, log);
    const starts = [
      threaded ? startStagesThread(runtime) : startStages(services, runtime),
      startInTurn(services, runtime),
    ];
    // Where one fails, the others finish starting first, so that all of them can be stopped.
    await Promise.allSettled(starts);
    await Promise.all(starts);
    const url = await http.listen({ host: settings.host, port: settings.port }).catch((error: unknown) => {
      throw new Refusal(
        `Cannot listen on ${settings.host}:${settings.port} (${messageOf(error)}). Choose another --port.`,
      );
    });
    return { url, runtime, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Routes that are added while another service's are being set up would fall under that one's guards. */
async function startInTurn(services: Service[], runtime: Runtime): Promise<void> {
  for (const service of services) await service.start?.(runtime);
}

/** Sends what a process that died, or a log that was away, has left in the outbox. */
function keepRelaying({ relay, onStop }: Runtime): void {
  let sending: Promise<unknown> | undefined;
  const timer = setInterval(
    () =>
      (sending ??= relay()
        .catch(() => {})
        .finally(() => (sending = undefined))),
    SECOND,
  );
  onStop(async () => {
    clearInterval(timer);
    await sending;
  });
}

async function startStages(services: Service[], runtime: Runtime): Promise<void> {
  const chains = (await Promise.all(services.map(async (service) => service.tasks?.(runtime) ?? []))).flat();
  const tasks = await layOut(chains, runtime);
  if (chains.flat().some(({ disk }) => disk)) tidyDisks(runtime.taskOptions.diskFolder, runtime);
  await Promise.all(tasks.map(([name, stages]) => runTask(stageTask(name, stages, runtime), runtime)));
}

function startStagesThread(runtime: Runtime): Promise<void> {
  tidyDisks(runtime.taskOptions.diskFolder, runtime);
  return runThreadedTask(threadOf('services/stages-thread.ts', runtime.settings, THREAD_LIMITS), runtime);
}

async function failures(checks: Map<string, () => void | Promise<void>>): Promise<string[]> {
  const results = await Promise.allSettled([...checks.values()].map(async (check) => check()));
  return [...checks.keys()].flatMap((name, i) => {
    const result = results[i];
    return result.status === 'rejected' ? [`${name}: ${messageOf(result.reason)}`] : [];
  });
}

function once<Result>(make: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= make());
}

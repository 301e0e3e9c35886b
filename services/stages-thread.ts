// The thread in which an embedded process runs its stages, where it has a second core.
import { pino } from 'pino';
import { workerData } from 'node:worker_threads';
import { useBackend } from '../lib/learn/network/network.ts';
import { loadModels } from '../lib/motion/models/load.ts';
import { Metrics } from '../lib/platform/runtime/metrics.ts';
import { offerTask } from '../lib/platform/runtime/threaded.ts';
import { flow } from './host/flow.ts';
import { EMBEDDED_TASK } from './host/layout.ts';
import type { Settings } from './host/settings.ts';
import { stageTask, taskOptionsOf } from './host/stage-task.ts';
import { loadServices } from './index.ts';

const settings: Settings = workerData;
const logger = pino({ level: settings.logLevel }, process.stderr);

offerTask({ flow, taskOptions: taskOptionsOf(settings), logger, metrics: new Metrics() }, async (host) => {
  await useBackend('onnxruntime');
  const models = await loadModels(settings.modelDirs);
  const services = await loadServices(['windowing', 'feature', 'classifier', 'identity']);
  const chains = await Promise.all(services.map(async (service) => service.tasks!({ settings, models })));
  return stageTask(EMBEDDED_TASK, chains.flat(2), host);
});

import { parentPort, workerData } from 'node:worker_threads';
import { growTrees } from './grow.ts';

parentPort!.postMessage(growTrees(workerData.growing, workerData.seeds), []);

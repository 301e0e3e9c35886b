import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packagePath } from './package.ts';

/** Runs a module, named by its path in the source, in a thread of its own, and gives the first message that it posts. */
export async function inThread<Answer>(module: string, workerData: unknown): Promise<Answer> {
  // A thread does not inherit the loader that lets the source run without a build.
  const source = `import('tsx/esm/api').then((tsx) => (tsx.register(), import(${JSON.stringify(packagePath(module))})))`;
  const worker = import.meta.url.endsWith('.ts')
    ? new Worker(source, { eval: true, workerData })
    : new Worker(packagePath(`dist/${module.replace(/\.ts$/, '.js')}`), { workerData });
  const [answer] = await once(worker, 'message');
  return answer;
}

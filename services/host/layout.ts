import type { Topic } from '../../lib/platform/log/log.ts';
import { Refusal } from '../../lib/platform/refusal.ts';
import type { Runtime } from './service.ts';
import type { Settings } from './settings.ts';
import type { AnyStage } from '../../lib/platform/runtime/stage.ts';

/** For each value of `fuse`: the task that reads `samples` on Kafka, the inputs of its stages, and their services. */
const LAYOUTS: Array<{ fuse: Settings['fuse']; task: string; inputs: Topic[]; services: string[] }> = [
  { fuse: false, task: 'windowing', inputs: ['samples'], services: ['windowing'] },
  {
    fuse: true,
    task: 'labelling',
    inputs: ['samples', 'windows', 'features'],
    services: ['windowing', 'feature', 'classifier'],
  },
  {
    fuse: 'checks',
    task: 'checking',
    inputs: ['samples', 'windows', 'features', 'movement'],
    services: ['windowing', 'feature', 'classifier', 'identity'],
  },
];

const layoutOf = (settings: Pick<Settings, 'fuse'>) => LAYOUTS.find(({ fuse }) => fuse === settings.fuse)!;

/** The services that must share a process on Kafka. */
export const fusedServices = (settings: Pick<Settings, 'fuse'>): string[] => layoutOf(settings).services;

/** The name of the one task of an embedded process. */
export const EMBEDDED_TASK = 'pipeline';

/**
 * Groups a process's stages into tasks, by name. The stages of one task hand their records over in memory, and
 * share a checkpoint. Embedded, all are one task. On Kafka each topic has its own, unless the first ones are fused.
 */
export async function layOut(
  chains: AnyStage[][],
  { settings, log }: Pick<Runtime, 'settings' | 'log'>,
): Promise<Array<[name: string, stages: AnyStage[]]>> {
  if (settings.kafkaBrokers.length === 0) return [[EMBEDDED_TASK, chains.flat()]];

  const layout = layoutOf(settings);
  const reading = (topics: Topic[]) => chains.filter(([{ input }]) => topics.includes(input));
  // This layout has no checkpoint then, so it would work through the whole log again.
  for (const other of LAYOUTS) {
    const isAffected = reading([...layout.inputs, ...other.inputs]).length > 0;
    if (other !== layout && isAffected && (await log.hasRun(other.task))) {
      throw new Refusal(
        `These topics were first used with TRUESTRIDE_FUSE=${other.fuse}, and their state is laid out so. Keep it.`,
      );
    }
  }
  const fused = reading(layout.inputs);
  if (fused.length > 0 && fused.length < layout.inputs.length) {
    throw new Refusal(
      `With TRUESTRIDE_FUSE=${layout.fuse}, these services run in one process: truestride serve ${layout.services.join(' ')}`,
    );
  }
  return chains.flatMap((stages): Array<[string, AnyStage[]]> => {
    if (stages === fused[0]) return [[layout.task, fused.flat()]];
    return fused.includes(stages) ? [] : [[stages.at(-1)!.name, stages]];
  });
}

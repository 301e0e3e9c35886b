import type { Labeller } from '../lib/activity/evaluation/labelling.ts';
import { MemoryRun } from '../lib/runtime/memory.ts';
import { classifierStage } from '../services/classifier/stage.ts';
import { featureStage } from '../services/feature/stage.ts';
import { windowingStage } from '../services/windowing/stage.ts';

/** Labels one recording with the stages that label a live stream. */
export const labelRecording: Labeller = async (model, chunks, listen) => {
  const profile = model.profile.name;
  const models = new Map([[profile, model]]);
  const stages = [
    windowingStage(models),
    featureStage(models),
    await classifierStage(models, { gaitMeasures: false }),
  ];
  const run = new MemoryRun(stages, ({ record }) => record.type === 'Activity' && listen(record));
  for await (const series of chunks) {
    run.push({ type: 'Samples', user: 'file', device: 'file', profile, enrolment: null, series });
  }
  run.settle();
};

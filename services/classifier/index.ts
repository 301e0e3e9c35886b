import type { Service } from '../../lib/runtime/service.ts';
import { classifierStage } from './stage.ts';

export const service: Service = {
  tasks: async ({ models, settings }) => [[await classifierStage(models, settings)]],
};

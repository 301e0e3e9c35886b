import type { Service } from '../../lib/runtime/service.ts';
import { featureStage } from './stage.ts';

export const service: Service = {
  tasks: async ({ models }) => [[featureStage(models)]],
};

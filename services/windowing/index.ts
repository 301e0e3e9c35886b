import type { Service } from '../../lib/runtime/service.ts';
import { windowingStage } from './stage.ts';

export const service: Service = {
  tasks: async ({ models }) => [[windowingStage(models)]],
};

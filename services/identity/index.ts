import type { Service } from '../../lib/runtime/service.ts';
import { ledgerStage } from './ledger/stage.ts';

/** Three tasks: the checks of one user, the checks across users, and the ledger that folds their findings. */
export const service: Service = {
  tasks: async ({ settings }) => [
    // [await verifyStage(settings), mechanicalStage(), traceStage()],
    // [matchStage(settings)],
    [ledgerStage(settings)],
  ],
};

import type { Api } from '../api.ts';
import { decisionRoutes } from './decisions.ts';
import { erasureRoutes } from './erasure.ts';
import { exportRoutes } from './export.ts';
import { listRoutes } from './lists.ts';
import { payoutRoutes } from './payouts.ts';
import { queueRoutes } from './queue.ts';

/** The routes of a rewards programme: the books, decisions, payouts and privacy. */
export async function rewardRoutes(api: Api): Promise<void> {
  for (const addRoutes of [listRoutes, decisionRoutes, queueRoutes, exportRoutes]) addRoutes(api);
  await erasureRoutes(api);
  await payoutRoutes(api);
}

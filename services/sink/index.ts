import { RESULT_TOPICS } from '../../lib/log/log.ts';
import type { Service } from '../../lib/runtime/service.ts';
import { runTask } from '../../lib/runtime/task.ts';
import { storingTask } from './results.ts';

export const service: Service = {
  async start(runtime) {
    const store = await runtime.store();
    await Promise.all(
      RESULT_TOPICS.map((topic) => runTask(storingTask(topic, store, runtime.metrics), runtime)),
    );
  },
};

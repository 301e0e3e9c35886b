import { bearerToken } from '../../lib/http/server.ts';
import type { Service } from '../../lib/runtime/service.ts';
import { Intake } from './intake.ts';
import { readPlain } from './plain.ts';
import { startTicks } from './ticks.ts';

export const service: Service = {
  async start(runtime) {
    const intake = new Intake(runtime.log, await runtime.registry(), runtime.models);
    runtime.http.post(
      '/v1/samples',
      { schema: { summary: 'Send samples', tags: ['ingest'] } },
      async (request, reply) => {
        const device = await intake.deviceOf(bearerToken(request));
        await intake.accept(device, readPlain(request.body, intake.profileOf(device)));
        return reply.code(202).send();
      },
    );
    startTicks(runtime);
  },
};

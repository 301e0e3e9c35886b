import type { Server } from '../../lib/http/server.ts';
import type { Service } from '../../lib/runtime/service.ts';
import { requireToken } from './access.ts';
import type { Api } from './api.ts';
import { openCommands } from './commands.ts';
import { deviceRoutes } from './devices.ts';
import { liveRoutes } from './live.ts';
import { resultRoutes } from './results.ts';

const guardedRoutes: Array<(api: Api) => void | Promise<void>> = [deviceRoutes, resultRoutes, liveRoutes];

export const service: Service = {
  async start(runtime) {
    const [store, registry, commands] = await Promise.all([
      runtime.store(),
      runtime.registry(),
      openCommands(runtime),
    ]);
    await runtime.http.register(async (http: Server) => {
      const api = { http, runtime, store, registry, commands };
      requireToken(api, runtime.settings.adminToken!);
      for (const addRoutes of guardedRoutes) await addRoutes(api);
    });
  },
};

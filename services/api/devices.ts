import { z } from 'zod';
import { newId } from '../../lib/ids.ts';
import { DEFAULT_PROFILE } from '../../lib/models/profile.ts';
import { Refusal } from '../../lib/refusal.ts';
import { hashToken, newToken } from '../../lib/runtime/registry.ts';
import { userParams, type Api } from './api.ts';

export function deviceRoutes({ http, registry, runtime }: Api): void {
  http.post(
    '/v1/users/:user/devices',
    {
      config: { roles: ['provisioner'] },
      schema: {
        summary: 'Register a device',
        tags: ['devices'],
        params: userParams,
        body: z.object({ profile: z.string().optional(), platform: z.string().max(40).optional() }).nullish(),
        response: { 201: z.object({ device: z.string(), token: z.string() }) },
      },
    },
    async ({ params: { user }, body }, reply) => {
      const profile = body?.profile ?? DEFAULT_PROFILE;
      if (!runtime.models.has(profile)) {
        throw new Refusal(`Unknown profile. This server has ${[...runtime.models.keys()].join(', ')}.`);
      }
      const device = newId();
      const token = newToken();
      const platform = body?.platform ?? null;
      const tokenHash = hashToken(token);
      await registry.put(device, {
        type: 'Device',
        user,
        device,
        profile,
        platform,
        tokenHash,
        created: Date.now(),
      });
      return reply.code(201).send({ device, token });
    },
  );
}

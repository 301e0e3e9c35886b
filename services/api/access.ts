import type { FastifyRequest } from 'fastify';
import { bearerToken } from '../../lib/http/server.ts';
import { Refusal } from '../../lib/refusal.ts';
import { hashToken } from '../../lib/runtime/registry.ts';
import type { Api } from './api.ts';

export type Role = 'admin' | 'reviewer' | 'provisioner' | 'reader';

/** The token behind a request. */
export interface Caller {
  name: string;
  role: Role;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Who may call the route, beside the admin. */
    roles?: Role[];
  }
  interface FastifyRequest {
    caller: Caller;
  }
}

/** Refuses, before the body is read, every request whose token may not call its route. */
export function requireToken({ http }: Api, adminToken: string): void {
  const adminHash = hashToken(adminToken);

  async function callerOf(request: FastifyRequest): Promise<Caller> {
    const token = bearerToken(request);
    if (!token) throw new Refusal('Send a token in the header `Authorization: Bearer TOKEN`.', 401);
    if (hashToken(token) === adminHash) return { name: 'admin', role: 'admin' };
    throw new Refusal('The token is wrong, or was revoked.', 401);
  }

  http.decorateRequest('caller');
  http.addHook('onRequest', async (request) => {
    const { role } = (request.caller = await callerOf(request));
    if (role !== 'admin' && !request.routeOptions.config.roles?.includes(role)) {
      throw new Refusal(`A ${role} token may not do this.`, 403);
    }
  });
}

import { z } from 'zod';
import { SECOND } from '../../../lib/time.ts';
import { pageOf, type Api } from '../api.ts';
import type { Fleet } from './fleet.ts';

/** A user whose last window ended longer ago is not streaming. */
const STREAMING_MS = 30 * SECOND;

const span = { start: z.number(), end: z.number() };
const userItem = z.object({
  user: z.string(),
  devices: z.number(),
  streaming: z.boolean(),
  activity: z.object({ ...span, label: z.string(), confidence: z.number() }).nullable(),
  recent: z.array(z.object({ ...span, label: z.string() })).describe('The last two minutes of labels.'),
  score: z
    .object({
      ...span,
      fraudScore: z.number(),
      threshold: z.number(),
      verdict: z.enum(['genuine', 'impostor', 'inconclusive']),
    })
    .nullable(),
  alerts: z.array(z.string()).describe('The kinds of the open alerts.'),
});
const usersPage = pageOf(userItem).extend({
  matching: z.number().describe('How many users are on all pages.'),
  totals: z.object({
    users: z.number(),
    streaming: z.number(),
    verified: z.number().describe('Streaming, last found genuine, and without an open alert.'),
    openAlerts: z.number(),
    stakeSteps: z.number().describe('The steps that hang on the open alerts.'),
  }),
});

export type UserItem = z.infer<typeof userItem>;
export type UsersPage = z.infer<typeof usersPage>;

export function usersRoute({ http, registry }: Api, fleet: Fleet): void {
  http.get(
    '/v1/users',
    {
      config: { roles: ['reviewer', 'reader'] },
      schema: {
        summary: 'List the users who have a device, by id, with what each is doing',
        tags: ['results'],
        querystring: z.object({
          search: z.string().max(200).default('').describe('Part of the id, in any letter case.'),
          show: z.enum(['all', 'streaming', 'flagged']).default('all'),
          limit: z.coerce.number().int().min(1).max(200).default(50),
          cursor: z.string().max(200).default('').describe("The last answer's `next`."),
        }),
        response: { 200: usersPage },
      },
    },
    async ({ query: { search, show, limit, cursor } }): Promise<UsersPage> => {
      const since = Date.now() - STREAMING_MS;
      const kinds = new Map<string, Set<string>>();
      let stakeSteps = 0;
      for (const alert of fleet.openAlerts.values()) {
        kinds.set(alert.user, (kinds.get(alert.user) ?? new Set()).add(alert.kind));
        stakeSteps += alert.stakeSteps;
      }
      const isStreaming = (user: string) => (fleet.glances.get(user)?.activity?.end ?? 0) > since;
      const isVerified = (user: string) =>
        !kinds.has(user) && fleet.glances.get(user)?.score?.verdict === 'genuine';

      const all = registry.users();
      const streaming = all.filter(isStreaming);
      const shown = { all, streaming, flagged: all.filter((user) => kinds.has(user)) }[show];
      const part = search.trim().toLowerCase();
      const matching = part ? shown.filter((user) => user.toLowerCase().includes(part)) : shown;
      const rest = matching.filter((user) => user > cursor).toSorted();

      const items = rest.slice(0, limit).map(async (user): Promise<UserItem> => {
        const { activity = null, score = null, recent } = await fleet.recall(user);
        const [devices, alerts] = [registry.devicesOf(user).length, [...(kinds.get(user) ?? [])]];
        // Parsing leaves out the fields of the records that the item does not declare.
        return userItem.parse({
          user,
          devices,
          streaming: isStreaming(user),
          activity,
          recent,
          score,
          alerts,
        });
      });
      return {
        items: await Promise.all(items),
        next: rest.length > limit ? rest[limit - 1] : null,
        matching: matching.length,
        totals: {
          users: all.length,
          streaming: streaming.length,
          verified: streaming.filter(isVerified).length,
          openAlerts: fleet.openAlerts.size,
          stakeSteps,
        },
      };
    },
  );
}

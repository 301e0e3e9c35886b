import { Readable } from 'node:stream';
import { z } from 'zod';
import { idSchema } from '../../../lib/platform/ids.ts';
import { SECOND } from '../../../lib/platform/time.ts';
import { contentOf, NOTICE_EVENTS } from '../../shared/notices.ts';
import { callerOf } from '../access.ts';
import { shown, type Api } from '../api.ts';
import { visibleTo } from '../visibility.ts';
import type { Feed, LiveRecord } from './feed.ts';

const NAMES = { Activity: 'activity', FraudScore: 'fraud-score', Alert: 'alert' } as const;
const nameOf = (record: LiveRecord) => (record.type === 'Notice' ? record.event : NAMES[record.type]);
/** Keeps proxies from closing a quiet stream, and bounds how long a revoked token goes on hearing. */
const PULSE_MS = 5 * SECOND;
const WRITE_LENGTH = 16 << 10;

const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z
    .preprocess((given) => (typeof given === 'string' ? given.split(',') : given), z.array(item).max(200))
    .optional();

/** Adds the route, and gives the function that tells its readers of new events. */
export function eventRoute(api: Api, feed: Feed): () => void {
  const readers = new Map<Readable, () => void>();
  api.http.addHook('preClose', async () => {
    for (const stream of readers.keys()) stream.destroy();
  });

  api.http.get(
    '/v1/live',
    {
      config: { roles: ['reviewer', 'reader'] },
      exposeHeadRoute: false,
      schema: {
        summary: 'Follow live events',
        description:
          'Server-sent events `activity`, `fraud-score` and `alert`, each with the item of its list. ' +
          `The events ${NOTICE_EVENTS.join(', ')} have the data of their webhooks. ` +
          'A `gap` event says that some were missed: read the lists again.',
        tags: ['results'],
        produces: ['text/event-stream'],
        headers: z.looseObject({
          'last-event-id': z.string().optional().describe('Go on after the event with this id.'),
        }),
        querystring: z.object({
          user: oneOrMore(idSchema).describe("Only these users' events."),
          event: oneOrMore(z.enum([...Object.values(NAMES), ...NOTICE_EVENTS])).describe(
            'Only events of these names.',
          ),
        }),
      },
    },
    (request, reply) => {
      const { user: users, event: names } = request.query;
      const reader = feed.open(request.headers['last-event-id'], users);
      let hasRoom = false;
      const stream = new Readable({ read: () => ((hasRoom = true), pump()) });
      const eventOf = (fields: string) => `id: ${reader.id()}\n${fields}\n`;
      const send = (events: string) => (hasRoom = stream.push(events));

      /** As many new events as make one write. */
      function gather(): string {
        let events = '';
        for (let record; events.length < WRITE_LENGTH && (record = reader.next());) {
          if (record === 'gap') events += eventOf('event: gap\ndata: {}\n');
          else if (names?.includes(nameOf(record)) ?? true) {
            const item = record.type === 'Notice' ? contentOf(record) : shown(record);
            const data = JSON.stringify(visibleTo(request.caller.role, item));
            events += eventOf(`event: ${nameOf(record)}\ndata: ${data}\n`);
          }
        }
        return events;
      }

      function pump() {
        for (let events; hasRoom && (events = gather());) send(events);
      }

      // An id without data is no event, but moves a filtered reader past all that it skipped.
      const pulse = setInterval(() => {
        if (hasRoom) send(eventOf(''));
        callerOf(api, request).catch(() => stream.destroy());
      }, PULSE_MS);
      stream.on('close', () => (clearInterval(pulse), readers.delete(stream)));
      readers.set(stream, pump);
      send(eventOf('retry: 2000\n'));
      return reply.headers({ 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).send(stream);
    },
  );
  return () => readers.forEach((pump) => pump());
}

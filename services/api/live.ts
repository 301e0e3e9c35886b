import { PassThrough } from 'node:stream';
import { followRecords } from '../../lib/runtime/records.ts';
import type { AnyRecord } from '../../schemas/records.ts';
import { shown, type Api } from './api.ts';

const EVENTS: Partial<Record<AnyRecord['type'], string>> = {
  Activity: 'activity',
  FraudScore: 'fraud-score',
  Alert: 'alert',
};

export async function liveRoutes({ http, runtime }: Api): Promise<void> {
  const readers = new Set<PassThrough>();
  const follower = await followRecords(runtime.log, ['activities', 'fraud-scores', 'alerts'], (record) => {
    const event = EVENTS[record.type];
    if (!event || readers.size === 0) return;
    const message = `event: ${event}\ndata: ${JSON.stringify(shown(record))}\n\n`;
    for (const reader of readers) reader.write(message);
  });
  runtime.onStop(() => follower.stop());
  http.addHook('preClose', async () => readers.forEach((reader) => reader.end()));

  http.get(
    '/v1/live',
    { schema: { summary: 'Follow live events', tags: ['results'] } },
    (_request, reply) => {
      const reader = new PassThrough();
      readers.add(reader);
      reader.on('close', () => readers.delete(reader)).write(': connected\n\n');
      return reply.type('text/event-stream').header('cache-control', 'no-store').send(reader);
    },
  );
}

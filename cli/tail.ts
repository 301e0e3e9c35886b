import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Refusal } from '../lib/refusal.ts';
import type { Activity, Alert, FraudScore } from '../schemas/records.ts';
import { request, type RemoteOptions } from './remote.ts';

const describe: Record<string, (item: never) => string> = {
  activity: ({ label, confidence, steps }: Activity) =>
    `${label.padEnd(12)} ${Math.round(100 * confidence)}%${steps > 0 ? `, ${steps} steps` : ''}`,
  'fraud-score': ({ fraudScore, verdict }: FraudScore) => `fraud score  ${fraudScore.toFixed(2)}, ${verdict}`,
  alert: ({ kind, with: others }: Alert) =>
    `ALERT        ${kind}${others.length > 0 ? ` with ${others.join(', ')}` : ''}`,
};

/** Prints live labels, scores and alerts until the server goes away. */
export async function tail(options: RemoteOptions & { user?: string }): Promise<void> {
  const filter = options.user ? `?${new URLSearchParams({ user: options.user }).toString()}` : '';
  const { body } = await request(options, 'GET', `/v1/live${filter}`);
  const events = body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  try {
    for await (const { event = '', data } of events) {
      const item = JSON.parse(data);
      if (options.json) console.log(JSON.stringify({ event, ...item }));
      else if (event in describe) {
        console.log(
          `${new Date(item.end).toLocaleTimeString('en-GB')}  ${item.user.padEnd(20)} ${describe[event](item as never)}`,
        );
      }
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw new Refusal('The server closed the connection.');
}

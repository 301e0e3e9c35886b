import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Alert } from '../../schemas/records.ts';

export const WEBHOOK_SECRET = `whsec_${btoa('thirty-two bytes that sign tests')}`;

/** An open alert, as the ledger sends it. */
export function alertOf(user: string, more: Partial<Alert> = {}): Alert {
  return {
    type: 'Alert',
    user,
    id: `alert-of-${user}`,
    revision: 1,
    kind: 'replay',
    start: Date.now() - 90_000,
    end: Date.now() - 30_000,
    with: ['victim'],
    evidence: {
      reasons: ['It was seen before.'],
      plots: [{ name: 'original', user: 'victim', stepMs: 20, values: [9.81, 12.34] }],
    },
    state: 'open',
    replaces: null,
    devices: ['phone'],
    fraudScore: 1,
    threshold: 0.99,
    model: 'check-1',
    stakeSeconds: 60,
    stakeSteps: 120,
    decision: null,
    ...more,
  };
}

interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  status: number;
}

/** A webhook receiver on loopback. `answer` chooses each status; a redirect points back at it. */
export async function startReceiver(answer: (body: string) => number = () => 204) {
  const received: Received[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const status = answer(body);
    received.push({ path: request.url!, headers: request.headers, body, status });
    response.writeHead(status, { location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`,
    received,
    delivered: () => received.filter(({ status }) => status < 300).map(({ body }) => JSON.parse(body)),
    stop: () => server.close().closeAllConnections(),
  };
}

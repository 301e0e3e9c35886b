import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Alert } from '../../schemas/records.ts';
import { freePort } from '../stack/server.ts';

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** Takes webhooks, or, while `hanging`, takes their connections and never answers. */
export async function startReceiver() {
  const port = await freePort();
  const receiver = {
    url: `http://127.0.0.1:${port}`,
    hanging: false,
    unanswered: 0,
    /** The ids of the alerts that it has answered for. */
    alerts: new Set<string>(),
    close: () => server.close().closeAllConnections(),
  };
  const server = createServer(async (request, response) => {
    // The sender may be killed half way.
    const notice = (await json(request).catch(() => undefined)) as { data: Alert } | undefined;
    if (receiver.hanging) receiver.unanswered++;
    else if (notice) response.end(() => receiver.alerts.add(notice.data.id));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return receiver;
}

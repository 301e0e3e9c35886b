import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { debianProgram } from './fetch.ts';
import { answersHttp, freePort, Server } from './server.ts';

export interface Influx {
  url: string;
  server: Server;
}

/** Starts InfluxDB 1.x on loopback. A folder that was used before keeps its databases. */
export async function startInflux(folder: string, { passwords = false } = {}): Promise<Influx> {
  const home = join(folder, 'influxdb');
  const address = `127.0.0.1:${await freePort()}`;
  const file = join(home, 'influxdb.conf');
  const path = (name: string) => JSON.stringify(join(home, name));
  mkdirSync(home, { recursive: true });
  writeFileSync(
    file,
    `reporting-enabled = false
bind-address = "127.0.0.1:${await freePort()}"
[meta]
dir = ${path('meta')}
[data]
dir = ${path('data')}
wal-dir = ${path('wal')}
query-log-enabled = false
max-series-per-database = 0
max-values-per-tag = 0
[monitor]
store-enabled = false
[http]
bind-address = "${address}"
auth-enabled = ${passwords}
log-enabled = false
`,
  );
  const url = `http://${address}`;
  const server = await new Server({
    name: 'InfluxDB',
    program: await debianProgram('influxdb', 'influxd'),
    args: ['run', '-config', file],
    logFile: join(home, 'log'),
    answers: () => answersHttp(`${url}/ping`),
  }).start();
  return { url, server };
}

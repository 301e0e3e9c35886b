import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOPICS } from '../../schemas/topics.ts';
import type { Log } from '../../lib/platform/log/log.ts';
import { packagePath } from '../../lib/platform/package.ts';
import { Refusal } from '../../lib/platform/refusal.ts';
import { fusedServices } from '../../services/host/layout.ts';
import { startProcess, type Running } from '../../services/host/process.ts';
import { newToken } from '../../services/host/registry.ts';
import { readSettings, type Settings } from '../../services/host/settings.ts';
import { SECOND } from '../../lib/platform/time.ts';
import { loadServices, SERVICE_NAMES } from '../../services/index.ts';
import { PATIENCE_MS, send, until } from '../stack/client.ts';
import { answersHttp, freePort, Server } from '../stack/server.ts';

/** Stands for every service, in one process. */
export const EMBEDDED = 'embedded';

export interface Instance {
  service: string;
  url: string;
  server: Server;
}

export const drained = (log: Log) =>
  until('the log is worked off', async () => (await log.backlog(TOPICS)) === 0);

/** The built command in child processes: one for each service where the variables name Kafka, or else one for all. */
export class Deployment {
  readonly instances: Instance[] = [];
  readonly settings: Settings;
  /** What each process serves: fused services have their names with spaces between. */
  readonly services: string[];
  /** How many answers were 429 or 503. */
  refusals = 0;
  readonly #folder: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(folder: string, env: Record<string, string>) {
    mkdirSync(folder, { recursive: true });
    this.#folder = folder;
    const inherited = Object.keys(process.env).filter((name) => name.startsWith('TRUESTRIDE_'));
    this.#env = {
      // The caller's own deployment must not be reached from here.
      ...Object.fromEntries(inherited.map((name) => [name, ''])),
      TRUESTRIDE_ADMIN_TOKEN: newToken(),
      TRUESTRIDE_DATA_DIR: join(folder, 'data'),
      TRUESTRIDE_WEBHOOK_SECRET: `whsec_${randomBytes(24).toString('base64')}`,
      ...env,
    };
    this.settings = readSettings({}, this.#env);
    this.services = [...new Set(SERVICE_NAMES.map((service) => this.#processOf(service)))];
  }

  get embedded(): boolean {
    return this.settings.kafkaBrokers.length === 0;
  }

  async start(): Promise<void> {
    await Promise.all(this.services.map((service) => this.add(service)));
  }

  /** Resolves once the new instance is ready. */
  async add(service: string): Promise<Instance> {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const command = service === EMBEDDED ? ['start'] : ['serve', ...service.split(' ')];
    const server = new Server({
      name: service,
      program: { path: process.execPath, env: this.#env },
      args: [
        '--import',
        packagePath('dist/scripts/chaos/saboteur.js'),
        packagePath('dist/cli/main.js'),
        ...command,
        '--port',
        String(port),
      ],
      logFile: join(this.#folder, `${service}-${port}.log`),
      answers: () => answersHttp(`${url}/readyz`),
    });
    const instance = { service, url, server };
    this.instances.push(instance);
    await server.start();
    return instance;
  }

  /** Stops it in order, which must succeed. */
  async remove(instance: Instance): Promise<void> {
    this.instances.splice(this.instances.indexOf(instance), 1);
    const status = await instance.server.stop();
    if (status !== 0) throw new Refusal(`${instance.service} ended with status ${status} on SIGTERM.`);
  }

  async kill(): Promise<void> {
    await Promise.all(this.instances.splice(0).map(({ server }) => server.stop('SIGKILL')));
  }

  /** Kills every instance, and finishes their work in this process. Without ingest no tick comes, so the log ends. */
  async takeOver(): Promise<Running> {
    const ended = this.instances.find(({ server }) => !server.pid);
    if (ended) throw new Refusal(`${ended.service} ended by itself.`);
    await this.kill();
    const services = await loadServices(SERVICE_NAMES.filter((name) => name !== 'ingest'));
    const running = await startProcess(services, {
      ...this.settings,
      port: 0,
      logLevel: 'error',
      checkpointSeconds: 0.5,
    });
    await drained(running.runtime.log);
    return running;
  }

  of(service: string): Instance[] {
    return this.instances.filter((instance) => instance.service === this.#processOf(service));
  }

  #processOf(service: string): string {
    const fused = fusedServices(this.settings);
    return this.embedded ? EMBEDDED : fused.includes(service) ? fused.join(' ') : service;
  }

  /** One try at any instance, as behind a load balancer. A body of text is a recording. Status 0 says that no answer came. */
  async attempt(method: string, path: string, body?: unknown, token = this.settings.adminToken) {
    const instances = this.of(path === '/v1/samples' ? 'ingest' : 'api');
    const type = typeof body === 'string' ? 'text/csv' : body !== undefined && 'application/json';
    const headers = { authorization: `Bearer ${token}`, ...(type && { 'content-type': type }) };
    try {
      const { url } = instances[Math.floor(Math.random() * instances.length)];
      const answer = await send(
        url + path,
        { method, headers },
        typeof body === 'string' ? body : JSON.stringify(body),
      );
      return {
        status: answer.statusCode!,
        text: await text(answer),
        waitSeconds: Number(answer.headers['retry-after'] ?? 1),
      };
    } catch {
      return { status: 0, text: '', waitSeconds: 1 };
    }
  }

  /** Tries until a route succeeds, as a careful client does. No fault is a reason for a 4xx but 429. */
  async call<Answer>(...request: Parameters<Deployment['attempt']>): Promise<Answer> {
    for (let deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
      const { status, text: answer, waitSeconds } = await this.attempt(...request);
      if (status === 429 || status === 503) {
        this.refusals++;
        // An overloaded server may put a device off for as long as the overload lasts.
        deadline = Date.now() + PATIENCE_MS;
      } else if (status >= 400 && status < 500)
        throw new Refusal(`${request[1]} answered ${status}: ${answer}`);
      else if (status > 0 && status < 400) return answer && JSON.parse(answer);
      await sleep(waitSeconds * SECOND);
    }
    throw new Refusal(`Gave up waiting until ${request[1]} succeeds.`);
  }
}

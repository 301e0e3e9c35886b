import { createParser } from 'eventsource-parser';
import { Agent } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, quantile } from '../lib/learn/statistics/summary.ts';
import { range } from '../lib/platform/lists.ts';
import { hopMs, MOTION } from '../lib/motion/models/profile.ts';
import { csvOf } from '../lab/simulate/index.ts';
import { PACKED_TYPE } from '../lib/motion/signal/packed.ts';
import { MINUTE, SECOND } from '../lib/platform/time.ts';
import type { Activity } from '../schemas/records.ts';
import { send, until } from '../scripts/stack/client.ts';
import type { Server } from '../scripts/stack/server.ts';
import { Fleet, packedOf } from './fleet.ts';
import { paced } from './pace.ts';
import { ADMIN_TOKEN, cpuSecondsOf, megabytesOf } from './processes.ts';

export interface Deployment {
  api: string;
  ingest: string;
  servers: Server[];
}

/** Each part is a whole minute of the traces' grid, which has one burst of them and six checkpoints. */
const PART_SECONDS = 61;
/** When the other phones stop, their last windows and traces are closed within this time. */
const SETTLE_SECONDS = 30;

const [BACKLOG_DEVICES, BACKLOG_MINUTES] = [20, 30];
/** A deployment that takes less of a core than this has nothing left to do. */
const IDLE_CORES = 0.15;

/** By token: each phone keeps a connection of its own. */
const agents = new Map<string, Agent>();

function open(url: string, token: string, body?: string | Buffer, type = 'application/json') {
  const headers = { authorization: `Bearer ${token}`, 'content-type': type };
  const agent =
    agents.get(token) ?? new Agent({ keepAlive: true, maxSockets: token === ADMIN_TOKEN ? Infinity : 1 });
  agents.set(token, agent);
  return send(url, { agent, headers, method: body ? 'POST' : 'GET' }, body);
}

async function post(...call: Parameters<typeof open>): Promise<string> {
  const answer = await open(...call);
  const body = await text(answer);
  if (answer.statusCode! < 300) return body;
  if (!answer.headers['retry-after']) throw new Error(`${call[0]} answered ${answer.statusCode}: ${body}`);
  await sleep(Number(answer.headers['retry-after']) * SECOND);
  return post(...call);
}

/** Registers and enrols every member, a few at a time. */
async function signUp(fleet: Fleet, api: string) {
  const tokens: string[] = [];
  const enrolmentMs: number[] = [];
  const people = fleet.users.entries();
  const clerk = async () => {
    for (const [person, user] of people) {
      tokens[person] = JSON.parse(await post(`${api}/v1/users/${user}/devices`, ADMIN_TOKEN, '{}')).token;
      const walk = csvOf(fleet.enrolmentOf(person));
      const began = performance.now();
      // A few simulated walks are refused, as a few real ones are. Those members go on without a signature.
      await text(await open(`${api}/v1/users/${user}/enrolment`, ADMIN_TOKEN, walk, 'text/csv'));
      enrolmentMs.push(performance.now() - began);
    }
  };
  await Promise.all(range(16).map(clerk));
  return { tokens, enrolmentMs: median(enrolmentMs) };
}

async function idle(servers: Server[]): Promise<void> {
  for (let before = -Infinity; cpuSecondsOf(servers) - before > 2 * IDLE_CORES; await sleep(2 * SECOND))
    before = cpuSecondsOf(servers);
}

/** Device-hours of uploaded walking that a CPU-second takes through every check and the ledger. */
async function backlogRate({ ingest, servers }: Deployment, fleet: Fleet, tokens: string[]): Promise<number> {
  const uploads = range(BACKLOG_DEVICES).map((person) =>
    Array.from(fleet.backlogOf(person, BACKLOG_MINUTES), packedOf),
  );
  // The phones that have just stopped leave their last windows and bouts to close.
  await sleep(20 * SECOND);
  await idle(servers);
  const before = cpuSecondsOf(servers);
  await Promise.all(
    uploads.map(async (bodies, person) => {
      for (const body of bodies) await post(`${ingest}/v1/samples`, tokens[person], body, PACKED_TYPE);
    }),
  );
  await idle(servers);
  return (BACKLOG_DEVICES * BACKLOG_MINUTES) / 60 / (cpuSecondsOf(servers) - before);
}

/**
 * Enrolled phones post a second of packed samples each second, with every check on, and labels are read from /v1/live.
 * First all phones send: a minute to warm up, and one that counts. Then as many go on as half of one core can carry, and latency is measured.
 */
export async function wholePath(deployment: Deployment, devices: number) {
  const { api, ingest, servers } = deployment;
  const { tokens, enrolmentMs } = await signUp(new Fleet(devices), api);
  // Simulating takes a while, and old samples would be a backlog, which ingest holds back.
  const fleet = new Fleet(devices, Date.now() + MINUTE);
  const bodies = range(3 * PART_SECONDS + SETTLE_SECONDS).map(() => fleet.nextSecond().map(packedOf));

  for (const token of tokens) await text(await open(`${ingest}/v1/profile`, token));

  const sentAt = new Map(fleet.users.map((user): [string, number[]] => [user, []]));
  const delays: number[][] = bodies.map(() => []);
  let labels = 0;
  let sending = new Set<string>();
  const parser = createParser({
    onEvent({ event, data }) {
      if (event !== 'activity') return;
      const { user, end }: Activity = JSON.parse(data);
      const second = fleet.secondThatReleases(end);
      const sent = sentAt.get(user)![second];
      if (sending.has(user)) labels++;
      // Otherwise the phone has paused, and its last windows were closed by the clock.
      if (sent !== undefined) delays[second].push(performance.now() - sent);
    },
  });
  const live = await open(`${api}/v1/live?event=activity`, ADMIN_TOKEN);
  live.setEncoding('utf8').on('data', (part: string) => parser.feed(part));

  let next = 0;
  async function stream(phones: number, seconds = PART_SECONDS) {
    const [first, cpuBefore, labelsBefore, began] = [next, cpuSecondsOf(servers), labels, performance.now()];
    next += seconds;
    sending = new Set(fleet.users.slice(0, phones));
    const part = bodies.slice(first, next).map((all) => all.slice(0, phones));
    await paced(part, (body, second, phone) => {
      sentAt.get(fleet.users[phone])![first + second] = performance.now();
      return post(`${ingest}/v1/samples`, tokens[phone], body, PACKED_TYPE);
    });
    const windows = phones * (fleet.labelsAfter(next) - fleet.labelsAfter(first));
    await until('the labels have come', () => labels >= labelsBefore + windows, 10);
    const cpuSeconds = cpuSecondsOf(servers) - cpuBefore;
    const all = delays.slice(first, next).flat();
    return {
      devices: phones,
      windowsPerCpuSecond: windows / cpuSeconds,
      cores: cpuSeconds / ((performance.now() - began) / SECOND),
      latencyP50Ms: median(all),
      latencyP99Ms: quantile(all, 0.99),
    };
  }

  await stream(devices);
  const full = await stream(devices);
  const megabytes = megabytesOf(servers);
  const devicesACore = (full.windowsPerCpuSecond * hopMs(MOTION)) / SECOND;
  const fewer = Math.min(devices, Math.round(devicesACore / 2));
  const stopping = await stream(fewer, SETTLE_SECONDS);
  const half = await stream(fewer);
  live.destroy();
  const backlogHoursACpuSecond = await backlogRate(deployment, fleet, tokens);
  return { full, stopping, half, devicesACore, backlogHoursACpuSecond, megabytes, enrolmentMs };
}

// The index of traces on disk at several sizes: node dist/bench/trace-index.js [MINUTES...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { quickTraces } from '../lab/fraud/quick-traces.ts';
import { Outing, replayOf } from '../lab/simulate/index.ts';
import { Random } from '../lib/learn/random.ts';
import { range, sum } from '../lib/platform/lists.ts';
import type { Snapshot } from '../lib/platform/log/log.ts';
import { progressOf } from '../lib/platform/progress.ts';
import { Chain } from '../lib/platform/runtime/chain.ts';
import { openDisk } from '../lib/platform/runtime/disk/files.ts';
import { DAY, HOUR } from '../lib/platform/time.ts';
import type { Trace } from '../schemas/records.ts';
import { flow } from '../services/host/flow.ts';
import { matchStage } from '../services/identity/match/stage.ts';
import { keyOf } from '../services/identity/match/trace-index.ts';
import { HOP_MS, MINUTE_HOPS } from '../services/identity/trace/format.ts';
import { CHECKS, tracesOf } from '../test/support/traces.ts';

/** So many walk at any time, for an hour each, at every size. */
const [WALKERS, MINUTES] = [20, 60];
const [COPIES, WARM_UP, TIMED] = [40, 400, 800];
/** As ten seconds of a large fleet would. */
const CHECKPOINT_TRACES = 200;

const stage = matchStage(CHECKS, { matchDays: Infinity, matchMinutes: Infinity });
const originalOf = (person: number) => new Outing(person, person * HOUR - 9 * DAY, [['walk', 70]]);

function* fleetFrom(first: number): Generator<Trace, never> {
  for (let hour = Math.ceil(first / WALKERS / MINUTES); ; hour++) {
    const start = hour * MINUTES * MINUTE_HOPS * HOP_MS;
    const streams = range(WALKERS).map((i) => {
      const person = COPIES + hour * WALKERS + i;
      return quickTraces(
        `member-${person}`,
        new Outing(person, start - HOP_MS * 10, [['walk', Infinity]]),
        start,
        new Random(person),
      );
    });
    for (const _ of range(MINUTES)) for (const stream of streams) yield stream.next().value;
  }
}

const stampFile = (folder: string) => join(folder, 'stamp');

async function open(folder: string, snapshot: Snapshot) {
  const bulk = () => {
    throw new Error('The index was not resumed.');
  };
  return (await openDisk<object>(folder, stage.name, stage.disk!, { partition: 0, snapshot, bulk })).disk;
}

/** Fills an index, and has it measured at each size by a process that has done nothing else. */
async function fill(sizes: number[]): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'truestride-index-'));
  const fleet = fleetFrom(0);
  const planted = range(COPIES).flatMap((person) => tracesOf(`owner-${person}`, originalOf(person).record()));
  let snapshot: Snapshot = new Map();
  try {
    for (const size of sizes) {
      const [disk, progress] = [await open(folder, snapshot), progressOf(`${size} minutes`)];
      while (disk.rows.size < size) {
        const trace = planted.pop() ?? fleet.next().value;
        disk.rows.set(keyOf(trace), trace, trace.lastHeard);
        if (disk.rows.size % 5000 > 0 && disk.rows.size < size) continue;
        snapshot = new Map(disk.freezeChanges().slice(-1)) as Snapshot;
        progress(disk.rows.size / size);
      }
      disk.close();
      writeFileSync(stampFile(folder), serialize(snapshot));
      execFileSync(process.execPath, [process.argv[1], '--measure', folder], { stdio: 'inherit' });
      snapshot = deserialize(readFileSync(stampFile(folder)));
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function measure(folder: string): Promise<void> {
  const cpuMs = () => sum(Object.values(process.cpuUsage())) / 1000;
  const snapshot: Snapshot = deserialize(readFileSync(stampFile(folder)));
  const opening = cpuMs();
  const disk = await open(folder, snapshot);
  const [restartMs, minutes] = [cpuMs() - opening, disk.rows.size];
  const failed = (): never => {
    throw new Error('A trace was refused.');
  };
  const chain = new Chain(flow, [stage], { failed }, snapshot, new Map([[stage.name, disk]]));
  const run = (traces: Trace[]) => chain.process(traces.map((record) => ({ record, time: 0 })));

  const fleet = fleetFrom(1e7 + 2 * minutes);
  const costs = range((WARM_UP + TIMED) / CHECKPOINT_TRACES).map(() => {
    const traces = range(CHECKPOINT_TRACES).map(() => fleet.next().value);
    const before = cpuMs();
    run(traces.flatMap((trace) => [trace, { ...trace, keep: true }]));
    writeFileSync(stampFile(folder), serialize(new Map(disk.freezeChanges().slice(-1))));
    return cpuMs() - before;
  });
  const peakMb = process.resourceUsage().maxRSS / 1024;
  const foundOf = (seconds: number) =>
    range(COPIES).filter((person) => {
      const disguise = { seconds, skipSeconds: 3, noise: 0.3, seed: person };
      const copy = tracesOf('copier', replayOf(originalOf(person).record(), -DAY, disguise));
      return run(copy.filter(({ keep }) => !keep)).some(
        ({ record }) => record.type === 'Link' && record.other === `owner-${person}`,
      );
    }).length / COPIES;
  const found = { replaysFound: foundOf(60), shortReplaysFound: foundOf(20) };
  disk.close();
  const diskMb = sum(readdirSync(folder).map((name) => statSync(join(folder, name)).size)) / 2 ** 20;
  const msATrace = sum(costs.slice(WARM_UP / CHECKPOINT_TRACES)) / TIMED;
  const figures = { minutes, msATrace, restartMs, peakMb, diskMb, ...found };
  console.log(
    JSON.stringify(figures, (_, value) => (typeof value === 'number' ? +value.toPrecision(3) : value)),
  );
}

const given = process.argv.slice(2);
await (given[0] === '--measure'
  ? measure(given[1])
  : fill(given.length > 0 ? given.map(Number) : [10_000, 1_000_000]));

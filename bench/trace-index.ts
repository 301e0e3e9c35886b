// The index of traces on disk at several sizes: node dist/bench/trace-index.js [MINUTES...]
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { quickTraces } from '../lab/fraud/quick-traces.ts';
import { Outing, replayOf } from '../lab/simulate/index.ts';
import { Random } from '../lib/learn/random.ts';
import { median } from '../lib/learn/statistics/summary.ts';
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
const [COPIES, WARM_UP_ROUNDS, TIMED_ROUNDS] = [40, 2, 9];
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

function failed(): never {
  throw new Error('A trace was refused.');
}

const stampFile = (folder: string) => join(folder, 'stamp');

async function open(folder: string, snapshot: Snapshot) {
  const bulk = () => {
    throw new Error('The index was not resumed.');
  };
  return (await openDisk<object>(folder, stage.name, stage.disk!, { partition: 0, snapshot, bulk })).disk;
}

/** Fills one index, and leaves a copy of it in a folder for each size. */
async function fill(sizes: number[], parent: string): Promise<string[]> {
  const fleet = fleetFrom(0);
  const planted = range(COPIES).flatMap((person) => tracesOf(`owner-${person}`, originalOf(person).record()));
  const folders = sizes.map((size) => join(parent, String(size)));
  let snapshot: Snapshot = new Map();
  for (const [i, size] of sizes.entries()) {
    if (i > 0) cpSync(folders[i - 1], folders[i], { recursive: true });
    const [disk, progress] = [await open(folders[i], snapshot), progressOf(`${size} minutes`)];
    while (disk.rows.size < size) {
      const trace = planted.pop() ?? fleet.next().value;
      disk.rows.set(keyOf(trace), trace, trace.lastHeard);
      if (disk.rows.size % 5000 > 0 && disk.rows.size < size) continue;
      snapshot = new Map(disk.freezeChanges().slice(-1)) as Snapshot;
      progress(disk.rows.size / size);
    }
    disk.close();
    writeFileSync(stampFile(folders[i]), serialize(snapshot));
  }
  return folders;
}

const cpuMs = () => sum(Object.values(process.cpuUsage())) / 1000;

const print = (figures: object) =>
  console.log(
    JSON.stringify(figures, (_, value) => (typeof value === 'number' ? +value.toPrecision(3) : value)),
  );

/** The stage on an index. A round gives it new traces and a checkpoint, and tells the CPU time of a trace. */
async function restart(folder: string) {
  const snapshot: Snapshot = deserialize(readFileSync(stampFile(folder)));
  const disk = await open(folder, snapshot);
  const chain = new Chain(flow, [stage], { failed }, snapshot, new Map([[stage.name, disk]]));
  const run = (traces: Trace[]) => chain.process(traces.map((record) => ({ record, time: 0 })));
  const fleet = fleetFrom(1e7 + 2 * disk.rows.size);
  function round(): number {
    const traces = range(CHECKPOINT_TRACES).map(() => fleet.next().value);
    const before = cpuMs();
    run(traces.flatMap((trace) => [trace, { ...trace, keep: true }]));
    writeFileSync(stampFile(folder), serialize(new Map(disk.freezeChanges().slice(-1))));
    return (cpuMs() - before) / CHECKPOINT_TRACES;
  }
  return { disk, run, round };
}

/** The sizes take turns, so that a machine whose speed drifts treats them alike. */
async function compareCosts(folders: string[]): Promise<void> {
  const indexes = await Promise.all(folders.map(restart));
  const rounds = range(WARM_UP_ROUNDS + TIMED_ROUNDS).map(() => indexes.map(({ round }) => round()));
  const timed = rounds.slice(WARM_UP_ROUNDS);
  for (const [i, { disk }] of indexes.entries()) {
    const timesTheFirst = median(timed.map((costs) => costs[i] / costs[0]));
    print({ minutes: disk.rows.size, msATrace: median(timed.map((costs) => costs[i])), timesTheFirst });
    disk.close();
  }
}

/** In a process that has done nothing else. */
async function measure(folder: string): Promise<void> {
  const opening = cpuMs();
  const { disk, run, round } = await restart(folder);
  const [restartMs, minutes] = [cpuMs() - opening, disk.rows.size];
  range(TIMED_ROUNDS).forEach(round);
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
  print({ minutes, restartMs, peakMb, diskMb, ...found });
}

const [first, ...rest] = process.argv.slice(2);
const runAlone = (...given: string[]) =>
  execFileSync(process.execPath, [process.argv[1], ...given], { stdio: 'inherit' });
if (first === '--measure') await measure(rest[0]);
else if (first === '--compare') await compareCosts(rest);
else {
  const parent = mkdtempSync(join(tmpdir(), 'truestride-index-'));
  try {
    const folders = await fill(first ? [first, ...rest].map(Number) : [10_000, 1_000_000], parent);
    runAlone('--compare', ...folders);
    for (const folder of folders) runAlone('--measure', folder);
  } finally {
    rmSync(parent, { recursive: true });
  }
}

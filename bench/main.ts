import { Command, Option } from 'commander';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Refusal } from '../lib/platform/refusal.ts';
import { startStack, type Stack } from '../scripts/stack/stack.ts';
import { noShared, publicSets } from '../test/support/shared.ts';
import { commandTimes } from './commands.ts';
import { besidePeers, LABELLING } from './beside-peers.ts';
import { forestSeconds } from './forest.ts';
import { formatCosts } from './formats.ts';
import { installPython } from './peers/install.ts';
import { serve } from './processes.ts';
import { costPerDevice } from './stages.ts';
import { wholePath } from './whole-path.ts';

const folder = mkdtempSync(join(tmpdir(), 'truestride-bench-'));
let stack: Stack | undefined;
const realServers = async () => (stack ??= await startStack(folder));

/** Each gives its share of the report. */
const PARTS = {
  peers: async (quick: boolean) => besidePeers(await realServers(), folder, { quick, countsSteps: true }),
  async stepless(quick: boolean) {
    const { windowsPerCpuSecond, ratio } = await besidePeers(await realServers(), folder, {
      quick,
      countsSteps: false,
    });
    return { withoutSteps: { windowsPerCpuSecond, ratio } };
  },

  async embedded() {
    const { url, server } = await serve(['start', '--data-dir', join(folder, 'data')], folder, {});
    const embedded = await wholePath({ api: url, ingest: url, servers: [server] }, 2500);
    await server.stop('SIGKILL');
    return { latencyP99Ms: embedded.half.latencyP99Ms, embedded };
  },

  async kafka() {
    const { env } = await realServers();
    const started = [];
    for (const services of [['api'], ['ingest'], [...LABELLING, 'identity'], ['ledger'], ['sink']]) {
      started.push(await serve(['serve', ...services], folder, { ...env, TRUESTRIDE_FUSE: 'checks' }));
    }
    const servers = started.map(({ server }) => server);
    const kafka = await wholePath({ api: started[0].url, ingest: started[1].url, servers }, 400);
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    return { kafka };
  },

  async forest(quick: boolean) {
    const data = noShared ? undefined : publicSets('wle');
    return { forestFitCpuSeconds: await forestSeconds((await installPython()).path, data, quick ? 3 : 5) };
  },

  commands: async () => ({ commands: commandTimes(folder) }),
  formats: async () => ({ formats: await formatCosts(folder) }),

  async fleets() {
    await costPerDevice(300, 120);
    const fleets: Record<number, object> = {};
    for (const devices of [100, 1000, 10_000]) fleets[devices] = await costPerDevice(devices, 120);
    return { fleets };
  },
};

const QUICK_PARTS: Array<keyof typeof PARTS> = ['peers', 'embedded', 'forest'];
const names = Object.keys(PARTS) as typeof QUICK_PARTS;

const { quick, json, only } = new Command('npm run bench --')
  .option('--quick', `fewer rounds, and only ${QUICK_PARTS.join(', ')}`, false)
  .option('--json', 'print the figures as one line')
  .addOption(new Option('--only <parts...>', 'run these parts').choices(names))
  .parse()
  .opts<{ quick: boolean; json?: boolean; only?: typeof names }>();

try {
  const report = { machine: `${cpus().length} × ${cpus()[0].model}, Node ${process.version}` };
  for (const name of only ?? (quick ? QUICK_PARTS : names)) {
    console.error(`Measuring: ${name}`);
    Object.assign(report, await PARTS[name](quick));
  }
  const line = JSON.stringify(report, (_, value) =>
    typeof value === 'number' ? +value.toPrecision(4) : value,
  );
  console.log(json ? line : inspect(JSON.parse(line), { depth: null }));
} catch (error) {
  console.error(error instanceof Refusal ? error.message : error, `\nThe logs are in ${folder}.`);
  process.exit(1);
}
await stack?.stop('SIGKILL');
rmSync(folder, { recursive: true, force: true });
process.exit();

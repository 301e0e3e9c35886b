// The short form of `npm run chaos`. It cannot harm the brokers, which other tests share.
import { describe, expect, test } from 'vitest';
import { differences } from '../../scripts/chaos/audit.ts';
import { runChaos, type Report } from '../../scripts/chaos/run.ts';
import { onPath } from '../../scripts/stack/fetch.ts';
import { startInflux } from '../../scripts/stack/influx.ts';
import { scratchFolder } from '../support/scratch.ts';
import { noStack, stackEnv } from '../support/stack.ts';

function expectPromisesHeld({ problems, counts }: Report) {
  expect(problems).toEqual([]);
  // Two empty stores would agree too.
  expect(Object.keys(counts).filter((name) => counts[name] < 3)).toEqual([]);
}

describe.concurrent(
  'faults lose no sample, change no result and pay no step twice',
  { timeout: 480_000 },
  () => {
    test('embedded', async () => {
      const faults = [
        'kill embedded',
        'poison record',
        'hung webhook',
        'clock jump',
        'exceptions',
        'restore books',
        ...(onPath('prlimit') ? ['full disk'] : []),
      ];
      expectPromisesHeld(await runChaos({ seed: 1, faults, folder: scratchFolder() }));
    });

    test.skipIf(noStack)('on Kafka', async ({ onTestFinished }) => {
      const folder = scratchFolder();
      const { url, server: influx } = await startInflux(folder);
      onTestFinished(() => influx.stop('SIGKILL').then(() => {}));
      const env = { ...stackEnv(), TRUESTRIDE_INFLUX_URL: url };
      const faults = [
        'kill windowing',
        'scale identity',
        'freeze identity',
        'compressing broker',
        'InfluxDB down',
        'kill ledger',
        'erasure',
      ];
      expectPromisesHeld(await runChaos({ seed: 1, faults, folder, env, influx, outageMs: 3000 }));
    });

    test.skipIf(noStack)('on Kafka, with the checks fused', async () => {
      const env = { ...stackEnv(), TRUESTRIDE_FUSE: 'checks' };
      const faults = ['kill windowing feature classifier identity', 'poison record', 'erasure'];
      expectPromisesHeld(await runChaos({ seed: 2, faults, folder: scratchFolder(), env }));
    });
  },
);

test('the comparison notices a changed, a missing and an extra row', () => {
  const rows = (fields: Record<string, number>) =>
    new Map(Object.entries(fields).map(([row, steps]) => [row, { steps }]));
  const found = differences(
    rows({ same: 1, changed: 1.001, extra: 1 }),
    rows({ same: 1.00001, changed: 1, missing: 1 }),
  );
  expect(found.map((problem) => problem.split(' ')[0])).toEqual(['changed', 'extra', 'missing']);
});

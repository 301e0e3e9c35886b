import { expect, it } from 'vitest';
import { layOut } from './layout.ts';

const chains = [
  [{ name: 'windowing', input: 'samples' }],
  [{ name: 'feature', input: 'windows' }],
  [{ name: 'classifier', input: 'features' }],
  [{ name: 'verify', input: 'movement' }],
];

async function tasksOf(served, settings, haveRun = []) {
  const log = { hasRun: async (task) => haveRun.includes(task) };
  const tasks = await layOut(served, {
    settings: { kafkaBrokers: ['broker'], fuse: false, ...settings },
    log,
  });
  return tasks.map(([name, stages]) => `${name} ${stages.length}`);
}

it('makes one task embedded, one a topic on Kafka, and fuses the first three or four on request', async () => {
  expect(await tasksOf(chains, { kafkaBrokers: [] })).toEqual(['pipeline 4']);
  expect(await tasksOf(chains, {})).toEqual(['windowing 1', 'feature 1', 'classifier 1', 'verify 1']);
  expect(await tasksOf(chains, { fuse: true })).toEqual(['labelling 3', 'verify 1']);
  const match = [{ name: 'match', input: 'traces' }];
  expect(await tasksOf([...chains, match], { fuse: 'checks' })).toEqual(['checking 4', 'match 1']);
});

it('refuses a part of the fused services, and a change of layout', async () => {
  await expect(tasksOf(chains.slice(1), { fuse: true })).rejects.toThrow(
    'serve windowing feature classifier',
  );
  await expect(tasksOf(chains.slice(3), { fuse: 'checks' })).rejects.toThrow('classifier identity');
  await expect(tasksOf(chains, { fuse: 'checks' }, ['labelling'])).rejects.toThrow('TRUESTRIDE_FUSE=true');
  await expect(tasksOf(chains.slice(3), {}, ['checking'])).rejects.toThrow('TRUESTRIDE_FUSE=checks');
  await expect(tasksOf(chains, { fuse: true }, ['windowing'])).rejects.toThrow('TRUESTRIDE_FUSE=false');
  await expect(tasksOf(chains, { fuse: false }, ['labelling'])).rejects.toThrow('TRUESTRIDE_FUSE=true');
  expect(await tasksOf(chains.slice(3), { fuse: false }, ['labelling'])).toEqual(['verify 1']);
});

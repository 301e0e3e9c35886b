import { Command, Option } from 'commander';
import { wholeNumber } from '../../cli/options.ts';
import { groupBy } from '../../lib/platform/lists.ts';
import { textTable } from '../../lib/learn/statistics/print.ts';
import { inScratchFolder, startServers } from './harness.ts';
import { runChaos, type Injected } from './run.ts';

const options = new Command('npm run chaos --')
  .description('Stream a fleet through injected faults, and compare its results with a calm replay.')
  .addOption(new Option('--on <runtime>', 'by default, both').choices(['embedded', 'kafka']))
  .option('--seed <n>', 'decides the faults and their targets', wholeNumber, 1)
  .option('--faults <n>', 'how many on each runtime', wholeNumber, 40)
  .option('--fuse <layout>', 'TRUESTRIDE_FUSE, on Kafka', 'false')
  .option('--only <fault...>', 'these faults in this order, such as "kill sink"')
  .parse()
  .opts<{ on?: string; seed: number; faults: number; fuse: string; only?: string[] }>();

function summary(injected: Injected[]): string {
  const kinds = [...groupBy(injected, ({ name }) => name)].toSorted(([a], [b]) => a.localeCompare(b));
  const rows = kinds.map(([name, own]) => [
    name,
    own.length,
    Math.max(...own.map(({ recoverySeconds }) => recoverySeconds)).toFixed(1),
  ]);
  return textTable([['fault', 'times', 'slowest recovery (s)'], ...rows]);
}

await inScratchFolder(async (folder) => {
  const problems: string[] = [];
  for (const runtime of options.on ? [options.on] : ['embedded', 'kafka']) {
    console.log(`${runtime}, seed ${options.seed}`);
    const stack = runtime === 'kafka' ? await startServers(folder, 3) : undefined;
    const report = await runChaos({
      seed: options.seed,
      faults: options.only ?? options.faults,
      folder: `${folder}/${runtime}`,
      env: stack && { ...stack.env, TRUESTRIDE_FUSE: options.fuse },
      brokers: stack?.kafka.brokers,
      influx: stack?.influx.server,
      postgres: stack?.postgres.server,
      onFault: ({ name, recoverySeconds }) =>
        console.log(`  ${name}: labels after ${recoverySeconds.toFixed(1)} s`),
    });
    await stack?.stop('SIGKILL');
    console.log(`\n${summary(report.injected)}\n\n${textTable(Object.entries(report.counts))}\n`);
    problems.push(...report.problems);
  }
  if (problems.length === 0) console.log('Every promise held.');
  return problems;
});

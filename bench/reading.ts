// What `classify` takes for a recording of one hour and of ten. Run `npm run build`, then `npx tsx bench/reading.ts`.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../lib/package.ts';
import { csvOf, Outing } from '../lib/simulate/index.ts';

const REPORT = `process.on('exit', () => console.error('\\n' + JSON.stringify(process.resourceUsage())))`;
const READ = `import { readRecording } from '${packagePath('dist/lib/recordings/read.js')}';
  for await (const _ of readRecording(process.argv[1]));`;

function measure(...args: string[]): string {
  const hook = `--import=data:text/javascript,${encodeURIComponent(REPORT)}`;
  const { stderr, status } = spawnSync(process.execPath, [hook, ...args], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(
    stderr.trim().split('\n').at(-1)!,
  );
  return `${((userCPUTime + systemCPUTime) / 1e6).toFixed(2)} CPU-s, ${maxRSS >> 10} MB`;
}

const [header, ...minute] = csvOf(new Outing(1, 0, [['walk', 60]]).record())
  .trim()
  .split('\n');
const values = minute.map((row) => row.slice(row.indexOf(',')));
const folder = mkdtempSync(join(tmpdir(), 'truestride-'));
for (const hours of [1, 10]) {
  const file = join(folder, `${hours}.csv`);
  appendFileSync(file, `${header}\n`);
  for (let start = 0; start < 3600 * hours; start += 60) {
    appendFileSync(file, values.map((rest, row) => `${(start + row / 50).toFixed(2)}${rest}\n`).join(''));
  }
  console.log(`${hours} h, ${statSync(file).size >> 20} MB`);
  console.log(`  read      ${measure('--input-type=module', '--eval', READ, file)}`);
  console.log(`  classify  ${measure(packagePath('dist/cli/main.js'), 'classify', file)}`);
}
rmSync(folder, { recursive: true });

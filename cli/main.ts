#!/usr/bin/env node
import { Command } from 'commander';
import { readFileSync } from 'node:fs';
import { packagePath } from '../lib/package.ts';
import { Refusal } from '../lib/refusal.ts';
import { wholeNumber } from './options.ts';

const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
const program = new Command('truestride').description(description).version(version);

// Each command imports its work only when it runs, so that none pays for another's start-up.

program
  .command('train')
  .description('fit a model and write its folder')
  .argument('<data>', 'a labelled table, or the folder of the public sets')
  .requiredOption('--profile <name>', 'phone, waist, gait, lifting, skeleton, table, or a profile file')
  .requiredOption('--out <dir>', 'the model folder to write')
  .option('--seed <n>', 'the same seed gives the same model', wholeNumber, 1)
  .option('--json', 'print one JSON object a line')
  .action(async (data, options) => (await import('./train.ts')).train(data, options));

program
  .command('evaluate')
  .description('measure a profile on people that its model never saw')
  .argument('<data>', 'a labelled table, or the folder of the public sets')
  .requiredOption(
    '--profile <name>',
    'phone, waist, gait, fraud, lifting, skeleton, table, or a profile file',
  )
  .option('--seed <n>', 'the same seed gives the same figures', wholeNumber, 1)
  .option('--json', 'print one JSON object a line')
  .action(async (data, options) => (await import('./evaluate.ts')).evaluate(data, options));

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(`truestride: ${error.message}`);
  process.exit(1);
}

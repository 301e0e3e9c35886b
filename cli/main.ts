#!/usr/bin/env node
import { Command } from 'commander';
import { readFileSync } from 'node:fs';
import { packagePath } from '../lib/package.ts';
import { Refusal } from '../lib/refusal.ts';

const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
const program = new Command('truestride').description(description).version(version);

// Each command imports its work only when it runs, so that none pays for another's start-up.

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(`truestride: ${error.message}`);
  process.exit(1);
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** An empty folder, removed when the test file ends. */
export function scratchFolder(): string {
  folders.push(mkdtempSync(join(tmpdir(), 'truestride-')));
  return folders.at(-1)!;
}

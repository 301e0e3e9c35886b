import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch.ts';
import { openDatabase } from './database.ts';

test('a file too large to read through is refused where any table or index starts with a damaged page', () => {
  const file = join(scratchFolder(), 'large.sqlite');
  const database = openDatabase(file);
  database.exec(`
    CREATE TABLE "a log" (offset INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, time INTEGER);
    CREATE INDEX by_time ON "a log" (time);
    CREATE TABLE terms (term INTEGER PRIMARY KEY, note) WITHOUT ROWID;
    INSERT INTO "a log" VALUES (NULL, 'a', 1)`);
  const roots = database.prepare('SELECT rootpage FROM sqlite_schema').pluck().all();
  database.exec('CREATE INDEX partial ON "a log" (time) WHERE time > 5');
  const pageBytes = database.pragma('page_size', { simple: true });
  database.close();
  const whole = readFileSync(file);
  function openPadded(bytes) {
    writeFileSync(file, bytes);
    truncateSync(file, 300 << 20);
    openDatabase(file).close();
  }

  openPadded(whole);
  expect(roots).toHaveLength(5);
  for (const page of roots) {
    const spoilt = Buffer.from(whole).fill(0x55, (page - 1) * pageBytes, page * pageBytes);
    expect(() => openPadded(spoilt)).toThrow(`${file} cannot be used`);
  }
});

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { debianProgram, onPath, type Program } from '../../scripts/stack/fetch.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** An installed browser, or else Debian's, unpacked in the cache. */
async function findBrowser(): Promise<Program> {
  const installed = [...NAMES.map(onPath), MAC_CHROME].find((path) => path && existsSync(path));
  if (installed) return { path: installed };
  // Debian's launcher and its sound library look only where they would be installed.
  const { path, env } = await debianProgram('chromium', 'chromium');
  const libraries = env!
    .LD_LIBRARY_PATH!.split(delimiter)
    .flatMap((folder) => [folder, join(folder, 'pulseaudio')]);
  return {
    path: join(path, '../../lib/chromium/chromium'),
    env: { LD_LIBRARY_PATH: libraries.join(delimiter) },
  };
}

const browser = await findBrowser().catch((error: Error) => {
  if (process.env.CI === 'true') throw error;
  console.warn(`Skipping the browser tests: ${error.message}`);
});

/** For `describe.skipIf`. With CI=true a missing browser fails instead. */
export const noBrowser = !browser;

/** The pages come from dist/web, which `npm run build:web` makes. */
export function launchBrowser(): Promise<Browser> {
  const { path, env } = browser!;
  return chromium.launch({
    executablePath: path,
    env: { ...process.env, ...env },
    args: ['--disable-gpu', '--disable-quic'],
  });
}

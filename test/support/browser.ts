import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export const chromiumPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .concat(MAC_CHROME)
  .find(existsSync);

/** For `describe.skipIf`. With CI=true nothing is skipped, so that a missing browser fails. */
export const noBrowser = !chromiumPath && process.env.CI !== 'true';
if (noBrowser) console.warn('Skipping the browser tests: there is no chromium on PATH.');

/** The pages come from dist/web, which `npm run build:web` makes. */
export function launchBrowser(): Promise<Browser> {
  if (!chromiumPath)
    throw new Error('There is no chromium on PATH. Install it, as with `apt install chromium`.');
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}

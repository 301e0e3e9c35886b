import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, debianProgram, onPath, type Program } from '../../scripts/stack/fetch.ts';

/**
 * Debian builds the path of Alertmanager's templates into it. Unpacked in the cache, it runs as a copy in which
 * that path is relative, and of the same length.
 */
async function findAlertmanager(): Promise<Program> {
  const installed = onPath('alertmanager') ?? onPath('prometheus-alertmanager');
  if (installed) return { path: installed };
  const { path } = await debianProgram('prometheus-alertmanager', 'prometheus-alertmanager');
  const folder = await cached('alertmanager-relocated', async (into) => {
    const bytes = readFileSync(path, 'latin1').replaceAll(
      '/usr/share/prometheus/alertmanager',
      'usr/share/prometheus//alertmanager',
    );
    const launcher = `#!/bin/sh\ncd "\${0%/*}/../debian-prometheus-alertmanager" && exec "$0.bin" "$@"\n`;
    writeFileSync(join(into, 'alertmanager.bin'), bytes, { encoding: 'latin1', mode: 0o755 });
    writeFileSync(join(into, 'alertmanager'), launcher, { mode: 0o755 });
  });
  return { path: join(folder, 'alertmanager') };
}

async function findAll() {
  return {
    prometheus: await debianProgram('prometheus', 'prometheus'),
    promtool: await debianProgram('prometheus', 'promtool'),
    alertmanager: await findAlertmanager(),
  };
}

/** Undefined where they are not to be had. With CI=true that fails instead. */
export const programs = await findAll().catch((error: Error) => {
  if (process.env.CI === 'true') throw error;
  console.warn(`Skipping the tests on Prometheus and Alertmanager: ${error.message}`);
});

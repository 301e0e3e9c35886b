import type { Log } from '../../lib/log/log.ts';
import type { Models } from '../../lib/models/model.ts';
import type { Profile } from '../../lib/models/profile.ts';
import { Refusal } from '../../lib/refusal.ts';
import { entryOf } from '../../lib/runtime/records.ts';
import type { Registry } from '../../lib/runtime/registry.ts';
import { BACKLOG_MS, MINUTE } from '../../lib/time.ts';
import type { Device, Series } from '../../schemas/records.ts';

const CLOCK_AHEAD_MS = 10 * MINUTE;

/** The one path into the log, which every live source is an adapter onto. */
export class Intake {
  readonly #log: Log;
  readonly #registry: Registry;
  readonly #models: Models;

  constructor(log: Log, registry: Registry, models: Models) {
    this.#log = log;
    this.#registry = registry;
    this.#models = models;
  }

  async deviceOf(token: string | undefined): Promise<Device> {
    if (!token)
      throw new Refusal("Send the device's token in the header `Authorization: Bearer TOKEN`.", 401);
    const holder = await this.#registry.holderOf(token);
    if (holder?.type !== 'Device')
      throw new Refusal('The token is not that of a device, or was revoked.', 401);
    return holder;
  }

  profileOf({ profile }: Device): Profile {
    const model = this.#models.get(profile);
    if (!model)
      throw new Refusal(`This server has no model for the device's profile, "${profile}".`, 503, 60);
    return model.profile;
  }

  /** Resolves once the series, one for each sensor and in time order, are durable. */
  async accept({ user, device, profile }: Device, series: Series[]): Promise<void> {
    const now = Date.now();
    for (const { times } of series) {
      if (times[0] < now - BACKLOG_MS)
        throw new Refusal('The samples are over seven days old. Times are Unix milliseconds.');
      if (times.at(-1)! > now + CLOCK_AHEAD_MS)
        throw new Refusal('The samples lie in the future. Times are Unix milliseconds.');
    }
    await this.#log.append([
      entryOf('samples', { type: 'Samples', user, device, profile, enrolment: null, series }),
    ]);
  }
}

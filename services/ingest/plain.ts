import { channelsOf, type Profile } from '../../lib/models/profile.ts';
import { Refusal } from '../../lib/refusal.ts';
import { ordered } from '../../lib/signal/series.ts';
import type { Series } from '../../schemas/records.ts';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads the body of POST /v1/samples. Checked by hand, because a schema library costs more than the whole request. */
export function readPlain(body: unknown, profile: Profile): Series[] {
  if (!isObject(body) || !isObject(body['channels'])) {
    throw new Refusal('The body must be JSON like {"time": [Unix ms, …], "channels": {"ax": […], …}}.', 400);
  }
  const given = body['channels'];
  const known = channelsOf(profile);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new Refusal(
      `Unknown channel "${unknown.slice(0, 40)}". The profile ${profile.name} has ${known.join(', ')}.`,
    );
  }

  const times = Float64Array.from(numbers(body['time'], 'time'));
  const sensors = profile.sensors.filter(({ channels }) => channels.some((name) => name in given));
  if (sensors.length === 0)
    throw new Refusal(`The body has no channel. Send ${profile.sensors[0].channels.join(', ')}.`);
  return sensors.map(({ channels }) => {
    const values = new Float32Array(times.length * channels.length);
    channels.forEach((name, c) => {
      if (!(name in given))
        throw new Refusal(`The channel ${name} is missing. Send ${channels.join(', ')} together.`);
      const column = numbers(given[name], name);
      if (column.length !== times.length) {
        throw new Refusal(
          `The channel ${name} has ${column.length} values and time has ${times.length}. The lengths must be equal.`,
        );
      }
      for (let row = 0; row < column.length; row++) values[row * channels.length + c] = column[row];
    });
    return ordered({ channels, times, values });
  });
}

function numbers(list: unknown, name: string): number[] {
  if (!Array.isArray(list)) throw new Refusal(`${name} must be an array of numbers.`);
  const bad = list.findIndex((value) => typeof value !== 'number' || !Number.isFinite(Math.fround(value)));
  if (bad >= 0)
    throw new Refusal(`${name}[${bad}] is not a finite number. Leave out readings that are NaN or null.`);
  return list;
}

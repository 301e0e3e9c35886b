import { renderUnicodeCompact } from 'uqr';
import type { Credentials } from '../services/api/devices/manage.ts';
import { request, type RemoteOptions } from './remote.ts';

interface ConnectOptions extends RemoteOptions {
  profile?: string;
  platform?: string;
  phyphox?: boolean;
}

/** Registers a device, and shows how a phone becomes that device. */
export async function connect(user: string, options: ConnectOptions): Promise<void> {
  const { profile, platform, phyphox, json } = options;
  const path = `/v1/users/${encodeURIComponent(user)}/devices`;
  const credentials = (await (
    await request(options, 'POST', path, { profile, platform })
  ).json()) as Credentials;
  console.log(json ? JSON.stringify(credentials) : invitation(credentials, phyphox));
}

export function invitation({ device, token, links }: Credentials, forPhyphox = false): string {
  const isLocal = /^(localhost|127\.|\[::1\])/.test(new URL(links.phonePage).hostname);
  const code = [
    forPhyphox ? 'In phyphox, tap + and scan:' : "Scan this with the phone's camera:",
    renderUnicodeCompact(forPhyphox ? links.phyphox : links.phonePage, { border: 2 }),
  ];
  return [
    ...(isLocal
      ? ['A phone cannot reach this address: start with --lan, or set TRUESTRIDE_PUBLIC_URL.']
      : code),
    `  device         ${device}`,
    `  token          ${token}`,
    `  phone page     ${links.phonePage}`,
    `  Sensor Logger  ${links.sensorLogger}`,
    `  phyphox        ${links.phyphox}`,
  ].join('\n');
}

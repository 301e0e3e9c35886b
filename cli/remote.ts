import type { Command } from 'commander';
import { messageOf, Refusal } from '../lib/refusal.ts';

export interface RemoteOptions {
  url: string;
  token?: string;
  json?: boolean;
}

/** Adds the flags of a command that calls a running server. */
export function withServerFlags(command: Command): Command {
  return command
    .option('--url <url>', 'the server', `http://127.0.0.1:${process.env['TRUESTRIDE_PORT'] || 8080}`)
    .option('--token <token>', 'its token (default: TRUESTRIDE_ADMIN_TOKEN)')
    .option('--json', 'print one JSON object a line');
}

/** Calls a route. Any answer but a success is a refusal, with the server's reason. */
export async function request(
  { url, token = process.env['TRUESTRIDE_ADMIN_TOKEN'] }: RemoteOptions,
  method: string,
  path: string,
  body?: unknown,
): Promise<Response> {
  if (!token) throw new Refusal('Give the token with --token, or set TRUESTRIDE_ADMIN_TOKEN.');
  const response = await fetch(url.replace(/\/$/, '') + path, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: JSON.stringify(body),
  }).catch((error: Error) => {
    throw new Refusal(
      `Cannot reach ${url} (${messageOf(error.cause ?? error)}). Is the server running, and --url right?`,
    );
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Refusal(problem.detail ?? `The server answered ${response.status}.`, response.status);
}

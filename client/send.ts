import { backOff, request, TruestrideError, type Connection } from './request.ts';

/** Readings that share their times, in Unix milliseconds. */
export interface Batch {
  time: number[];
  channels: Record<string, number[]>;
}

export interface SendOptions {
  /** How often to try where the server cannot be reached, or fails. A wait that it asks for is not counted. */
  attempts?: number;
  /** Told of each failure that is tried again. What it throws ends the trying. */
  onRetry?(this: void, error: TruestrideError): void;
}

const GZIP_FROM_BYTES = 1000;
const TIMEOUT_MS = 60_000;

/** The body and headers of a request to POST /v1/samples. */
export async function packed(
  batches: Batch | Batch[],
): Promise<{ body: Blob; headers: Record<string, string> }> {
  const body = new Blob([JSON.stringify(batches)]);
  const headers = { 'content-type': 'application/json' };
  if (body.size < GZIP_FROM_BYTES || typeof CompressionStream === 'undefined') return { body, headers };
  return {
    body: await new Response(body.stream().pipeThrough(new CompressionStream('gzip'))).blob(),
    headers: { ...headers, 'content-encoding': 'gzip' },
  };
}

/** Resolves once the samples are durable. The server counts a repeat once, so trying again is always safe. */
export async function sendSamples(
  connection: Connection,
  batches: Batch | Batch[],
  { attempts = 8, onRetry }: SendOptions = {},
): Promise<void> {
  const call = { method: 'POST', ...(await packed(batches)) };
  for (let failures = 0; ;) {
    try {
      await request(connection, '/v1/samples', { ...call, signal: AbortSignal.timeout(TIMEOUT_MS) });
      return;
    } catch (error) {
      if (!(error instanceof TruestrideError && error.isPassing)) throw error;
      if (!error.retryAfterSeconds && ++failures >= attempts) throw error;
      onRetry?.(error);
      await backOff(error, failures);
    }
  }
}

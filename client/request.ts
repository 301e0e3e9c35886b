/** A server, and the token to call it with. */
export interface Connection {
  url: string;
  token: string;
}

/** The server's refusal, in its own words. The status is 0 where no answer came. */
export class TruestrideError extends Error {
  override readonly name = 'TruestrideError';
  readonly status: number;
  readonly retryAfterSeconds: number | undefined;

  constructor(message: string, status: number, retryAfterSeconds?: number) {
    super(message);
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
  }

  /** Whether the same request may succeed later. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Blob;
  signal?: AbortSignal;
}

/** A Blob is sent as a recording, and all else as JSON. */
export function bodyOf(body: unknown): Call {
  if (body === undefined) return {};
  if (body instanceof Blob) return { body, headers: { 'content-type': 'text/csv' } };
  return { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
}

/** One request. Any answer but a success is thrown. */
export async function request({ url, token }: Connection, path: string, call: Call = {}): Promise<Response> {
  const headers = { ...call.headers, authorization: `Bearer ${token}` };
  const response = await fetch(url.replace(/\/$/, '') + path, { ...call, headers }).catch((error: Error) => {
    if (error.name === 'AbortError') throw error;
    const { message } = error.cause instanceof Error ? error.cause : error;
    throw new TruestrideError(`Cannot reach ${url} (${message}).`, 0);
  });
  if (response.ok) return response;
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  const retryAfter = Number(response.headers.get('retry-after')) || undefined;
  throw new TruestrideError(detail ?? `The server answered ${response.status}.`, response.status, retryAfter);
}

/** Waits as long as the server asked, or else longer after each failure, up to half a minute. */
export function backOff({ retryAfterSeconds }: TruestrideError, failures: number): Promise<void> {
  const seconds = retryAfterSeconds ?? Math.min(30, 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
  return new Promise((done) => setTimeout(done, 1000 * seconds));
}

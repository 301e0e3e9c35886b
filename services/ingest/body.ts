import type { Readable } from 'node:stream';
import { constants, gunzipSync } from 'node:zlib';
import { BODY_LIMIT_BYTES } from '../../lib/platform/http/server.ts';
import { messageOf, Refusal } from '../../lib/platform/refusal.ts';
import type { Hold } from './holding.ts';

const MAX_DEPTH = 16;
/** A body full of Sensor Logger's readings has fewer. Each takes far more memory than its two bytes. */
const MAX_CONTAINERS = 250_000;
const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const tooLarge = (): Refusal =>
  new Refusal(
    `The body is over the limit of ${BODY_LIMIT_BYTES >> 20} MiB, packed or unpacked. Send it in parts.`,
    413,
  );

/** MQTT has no headers, so gzip is known by its first bytes. */
export const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** At once, and so in less time than its JSON takes to read. What lies around across a wait is collected much later. */
export function gunzip(bytes: Buffer): Buffer {
  // A gzip file ends with its unpacked size. With one byte more, the result needs no second piece.
  const claimed = bytes.length >= 4 ? bytes.readUInt32LE(bytes.length - 4) : 0;
  const chunkSize = Math.max(bytes.length, constants.Z_MIN_CHUNK, Math.min(claimed, BODY_LIMIT_BYTES)) + 1;
  try {
    return gunzipSync(bytes, { chunkSize, maxOutputLength: BODY_LIMIT_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : damaged(messageOf(error));
  }
}

const damaged = (cause: string) => new Refusal(`The body is damaged or cut short (${cause}).`, 400);

/** A stream's bytes. What comes after a refusal is let go unread. */
export function collect(stream: Readable, hold: Hold): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let size = 0;
    // A request lasts until its samples are stored, and its listeners would keep the body in memory for so long.
    const letGo = () => stream.off('data', take).off('end', finish).off('error', fail);
    const fail = (error: Error) => giveUp(damaged(error.message));
    function giveUp(error: unknown) {
      letGo();
      reject(error);
    }
    function finish() {
      letGo();
      hold.arriving(undefined);
      resolve(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
    }
    function take(piece: Buffer) {
      try {
        hold.add(piece.length);
        if ((size += piece.length) > BODY_LIMIT_BYTES) throw tooLarge();
        pieces.push(piece);
      } catch (error) {
        giveUp(error);
      }
    }
    if (stream.destroyed) reject(damaged('aborted'));
    stream.on('data', take).on('end', finish).on('error', fail);
    hold.arriving(giveUp);
  });
}

export function parseJson(bytes: Buffer): unknown {
  if (!hasFew(bytes, OPEN_ARRAY) || !hasFew(bytes, OPEN_OBJECT)) checkNesting(bytes);
  const text = bytes.toString();
  try {
    return JSON.parse(text.startsWith('\uFEFF') ? text.slice(1) : text);
  } catch (error) {
    // The parser's message may quote the body, which may hold a location, and refusals are stored.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    const hint = /\b(NaN|Infinity)\b/.test(text)
      ? ' JSON has no NaN or Infinity: leave such readings out.'
      : '';
    throw new Refusal(
      `The body is ${text ? 'not valid' : 'empty, not'} JSON${place ? ` ${place}` : ''}.${hint}`,
      400,
    );
  }
}

/** Spares a plain batch the walk through every byte. */
function hasFew(bytes: Buffer, byte: number): boolean {
  let count = 0;
  for (let at = bytes.indexOf(byte); at >= 0; at = bytes.indexOf(byte, at + 1)) {
    if (++count > MAX_DEPTH / 2) return false;
  }
  return true;
}

function checkNesting(bytes: Buffer): void {
  let [depth, containers] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (++depth > MAX_DEPTH) throw new Refusal(`The JSON is nested over ${MAX_DEPTH} levels deep.`);
      if (++containers > MAX_CONTAINERS) {
        throw new Refusal(`The JSON has over ${MAX_CONTAINERS} objects and arrays. Send it in parts.`, 413);
      }
    }
  }
}

import type { Ranges } from '../../lib/ranges.ts';
import { firstFrom, ordered, sliceRows } from '../../lib/signal/series.ts';
import type { Series } from '../../schemas/records.ts';

// A track is one sensor's readings that wait for a window. A live one is written over in place, so each of
// these functions uses up the track that it is given.

/** Memory that was made here, which nothing else refers to. A restored track lies in its checkpoint's. */
const own = new WeakSet<ArrayBufferLike>();

/** What is left of a larger track is copied, so that a backlog's memory is given back. */
const MOST_KEPT_ROWS = 512;

/** The track with more readings, in order of time. */
export function extended(track: Series | undefined, more: Series): Series {
  const { channels } = more;
  const held = track?.times.length ?? 0;
  const rows = held + more.times.length;
  const times = new Float64Array(roomFor(track?.times, rows * 8), 0, rows);
  const values = new Float32Array(
    roomFor(track?.values, rows * channels.length * 4),
    0,
    rows * channels.length,
  );
  if (track && times.buffer !== track.times.buffer) times.set(track.times);
  if (track && values.buffer !== track.values.buffer) values.set(track.values);
  times.set(more.times, held);
  values.set(more.values, held * channels.length);
  return ordered({ channels, times, values });
}

function roomFor(old: Float32Array | Float64Array | undefined, bytes: number): ArrayBufferLike {
  if (old && old.buffer.byteLength >= bytes && own.has(old.buffer)) return old.buffer;
  const room = new ArrayBuffer(Math.ceil(bytes * 1.25));
  own.add(room);
  return room;
}

/** The track less its readings in these sorted spans of time. */
export function without(track: Series, spans: Ranges): Series {
  const { channels, times, values } = track;
  const width = channels.length;
  let rows = times.length;
  for (const span of spans) {
    const from = firstFrom(times, span.from, rows);
    const to = firstFrom(times, span.to, rows);
    if (from >= to) continue;
    times.copyWithin(from, to, rows);
    values.copyWithin(from * width, to * width, rows * width);
    rows -= to - from;
  }
  if (rows === times.length) return track;
  if (times.length > MOST_KEPT_ROWS) return sliceRows(track, 0, rows);
  return { channels, times: times.subarray(0, rows), values: values.subarray(0, rows * width) };
}

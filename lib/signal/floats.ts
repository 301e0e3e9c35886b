/** Small enough that an array which is kept for long does not hold much else in memory. */
const SLAB_BYTES = 32 << 10;

interface FloatsType<Floats> {
  BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Floats;
}

/**
 * A source of zeros, for the hot path. An array with memory of its own costs as much as resampling a window, so
 * these share a slab: never use their `buffer` whole. A slab lives as long as any of its arrays.
 */
export function newPool() {
  let slab = new ArrayBuffer(0);
  let used = SLAB_BYTES;
  return <Floats>(Type: FloatsType<Floats>, length: number): Floats => {
    const bytes = Math.ceil((length * Type.BYTES_PER_ELEMENT) / 8) * 8 || 8;
    if (bytes > SLAB_BYTES / 4) return new Type(new ArrayBuffer(bytes), 0, length);
    if (used + bytes > SLAB_BYTES) [slab, used] = [new ArrayBuffer(SLAB_BYTES), 0];
    used += bytes;
    return new Type(slab, used - bytes, length);
  };
}

/** For arrays that do not outlive their batch. */
export const pooled = newPool();

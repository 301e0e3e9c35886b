import type { Random } from '../../random.ts';
import { HARMONICS, ROW, withoutGyroscope, type Stride } from '../strides/stride.ts';

/** The stride as it might be on another day, at another pace and on another device. */
export function varied(stride: Stride, random: Random): Stride {
  const pace = random.normal(0, 0.05);
  const dullness = random.between(0, 0.5);
  const wave = stride.wave.slice();
  for (let k = 0; k < HARMONICS; k++) {
    const gain = Math.exp(2 * pace - dullness * (k / HARMONICS) ** 2);
    for (let i = k * ROW; i < (k + 1) * ROW; i++) wave[i] *= gain * (1 + random.between(-0.2, 0.2));
  }
  const result = { ...stride, wave, period: stride.period * Math.exp(-pace) };
  return random.chance(0.25) ? withoutGyroscope(result) : result;
}

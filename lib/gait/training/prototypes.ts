import { groupBy, mean } from '../../learn/statistics/summary.ts';
import { addWave, bestFit, contourOf, posed } from '../strides/align.ts';
import { groupsOf } from '../strides/groups.ts';
import { emptyWave, paceGap, type Stride } from '../strides/stride.ts';
import type { Walk } from './corpus.ts';

/** No prototype is one person's stride. */
const PEOPLE_A_BLEND = 3;

/** Common ways to move: each blends a stride with those of the people nearest to it. */
export function prototypesOf(walks: Walk[]): Array<Pick<Stride, 'wave' | 'period'>> {
  const usual = [...groupBy(walks, ({ person, placement }) => `${person} ${placement}`).values()].flatMap(
    (own) => {
      const level = own.flatMap(({ segments }) =>
        segments.filter(({ stairs, stride }) => !stairs && stride.gyroscope),
      );
      return Array.from(groupBy(level, ({ stride }) => stride.gait).values(), (pieces) => {
        const [{ stride }] = groupsOf(pieces);
        return { ...stride, person: own[0].person, contour: contourOf(stride.wave), used: false };
      });
    },
  );
  return usual.flatMap((seed) => {
    if (seed.used) return [];
    const blend = usual
      .filter((other) => other.gait === seed.gait && paceGap(seed, other) < 0.3)
      .filter((other) => other === seed || other.person !== seed.person)
      .map((other) => ({ other, fit: bestFit(seed.contour, other.contour) }))
      .toSorted((a, b) => b.fit.score - a.fit.score)
      .slice(0, PEOPLE_A_BLEND);
    if (blend.length < PEOPLE_A_BLEND) return [];
    const wave = emptyWave();
    for (const { other, fit } of blend) {
      addWave(wave, posed(other.wave, fit), 1 / blend.length);
      other.used = true;
    }
    return [{ wave, period: mean(blend.map(({ other }) => other.period)) }];
  });
}

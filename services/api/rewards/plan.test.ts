import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planReview } from './plan.ts';

const alert = (user, stakeSeconds, more = {}) => ({
  kind: 'impostor',
  user,
  id: user,
  start: 0,
  end: 10,
  with: [],
  stakeSeconds,
  stakeSteps: 0,
  ...more,
});

function group(name, size, stakeSeconds) {
  const users = Array.from({ length: size }, (_, i) => `${name}-${i}`);
  // Each names only the next, so the group has to be pieced together.
  return users.map((user, i) =>
    alert(user, i ? 0 : stakeSeconds, { kind: 'several-phones', with: users.slice(i + 1, i + 2) }),
  );
}

test("a group's cases go together, and the same people at another time are another item", async () => {
  const later = group('a', 2, 50).map((item) => ({ ...item, start: 100, end: 110 }));
  const { items } = await planReview([...group('a', 3, 90), ...later, alert('b', 70)], 60, 'stakeSeconds');
  expect(items.map(({ cases, stakeSeconds }) => [cases.length, stakeSeconds])).toEqual([
    [3, 90],
    [1, 70],
    [2, 50],
  ]);
});

test('it beats taking the most credit a minute first', async () => {
  const plan = await planReview([...group('a', 2, 330), alert('b', 200), alert('c', 200)], 4, 'stakeSeconds');
  expect(plan).toMatchObject({ minutes: 4, stakeSeconds: 400, waiting: 2 });
});

test('no other set of cases settles more', async () => {
  const groups = fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), fc.nat(5000)), {
    maxLength: 10,
    size: 'max',
  });
  await fc.assert(
    fc.asyncProperty(groups, fc.integer({ min: 1, max: 20 }), async (sizes, minutes) => {
      const best = (from, left) =>
        from === sizes.length
          ? 0
          : Math.max(
              best(from + 1, left),
              left > sizes[from][0] ? sizes[from][1] + best(from + 1, left - sizes[from][0] - 1) : 0,
            );
      const plan = await planReview(
        sizes.flatMap(([size, stake], i) => group(`g${i}`, size, stake)),
        minutes,
        'stakeSeconds',
      );
      expect(plan.minutes).toBeLessThanOrEqual(minutes);
      expect(plan.stakeSeconds).toBe(best(0, minutes));
    }),
    { seed: 1, numRuns: 40 },
  );
});

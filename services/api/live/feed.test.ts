import fc from 'fast-check';
import { expect, test } from 'vitest';
import { alertOf } from '../../../test/support/alerts.ts';
import { Feed } from './feed.ts';

const add = (feed: Feed, user: string, offset: number, partition = 0) =>
  feed.add(alertOf(user), { topic: 'alerts', partition, offset });

function take(reader: ReturnType<Feed['open']>, most = Infinity): string[] {
  const heard = [];
  for (let next; heard.length < most && (next = reader.next());)
    heard.push(next === 'gap' ? next : next.user);
  return heard;
}

test('an id resumes on another process, which heard the partitions in another order', () => {
  const partitions = fc.array(fc.nat(3), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(partitions, fc.nat(40), (lanes, count) => {
      const [here, there] = [new Feed(100), new Feed(100)];
      const reader = here.open();
      const events = lanes.map((partition, i) => [`user-${i}`, i, partition] as const);
      for (const event of events) add(here, ...event);
      for (const event of events.toSorted((a, b) => b[2] - a[2])) add(there, ...event);

      const heard = [...take(reader, count), ...take(there.open(reader.id()))];
      expect(heard.toSorted()).toEqual(events.map(([user]) => user).toSorted());
    }),
    { seed: 1 },
  );
});

test('a reader that falls behind what is held is told so, and goes on', () => {
  const feed = new Feed(3);
  const reader = feed.open();
  for (const [offset, user] of ['a', 'b', 'c', 'd', 'e'].entries()) add(feed, user, offset);
  expect(take(reader)).toEqual(['gap', 'c', 'd', 'e']);
});

test('nothing of an erased user is sent again', () => {
  const feed = new Feed(10);
  const [first, second] = [feed.open(), feed.open()];
  for (const [offset, user] of ['ann', 'bo'].entries()) add(feed, user, offset);
  feed.erase('ann');
  expect(take(first)).toEqual(['bo']);
  feed.erase('victim');
  expect(take(second)).toEqual([]);
});

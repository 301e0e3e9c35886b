import { serialize } from 'node:v8';
import { describe, expect, it } from 'vitest';
import { quickTraces } from '../../../lab/fraud/quick-traces.ts';
import { range } from '../../../lib/platform/lists.ts';
import type { Snapshot } from '../../../lib/platform/log/log.ts';
import { Random } from '../../../lib/learn/random.ts';
import { digestOf, NOBODY } from '../../shared/rewards/names.ts';
import { runsOf } from '../../../lib/platform/spans.ts';
import { Chain } from '../../../lib/platform/runtime/chain.ts';
import { flow } from '../../host/flow.ts';
import { MemoryRun } from '../../host/memory-run.ts';
import { Outing, replayOf, type Disguise } from '../../../lab/simulate/index.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../lib/platform/time.ts';
import { decode, encode } from '../../../schemas/codec.ts';
import type { AnyRecord, Finding, Link, Trace } from '../../../schemas/records.ts';
import { CHECKS, START, tracesOf } from '../../../test/support/traces.ts';
import { emptyCase, linkIn, thinnedOut } from '../cases/held.ts';
import { casesStage } from '../cases/stage.ts';
import { HOP_MS, MINUTE_HOPS, minuteOf } from '../trace/format.ts';
import { matchStage } from './stage.ts';

const SETTINGS = { matchDays: 30, matchMinutes: 100_000 };
const PLAN = [['walk', 180]] as const;
const walk = new Outing(1, START, PLAN);
const ann = tracesOf('ann', walk.record());
const bob = tracesOf('bob', walk.record({ placement: 'waist', clockMs: -1900 }));
const copyOf = (user: string, start: number, disguise: Disguise = {}, lateMs = 0, device = 'phone') =>
  tracesOf(user, replayOf(walk.record(), start, { seconds: 60, noise: 0.1, ...disguise }), lateMs, {
    device,
  });

const asReceived = (traces: Trace[][]) => traces.flat().toSorted((a, b) => a.lastHeard - b.lastHeard);

function linksOf(traces: Trace[], settings = SETTINGS): Link[] {
  const run = new MemoryRun([matchStage(CHECKS, settings)]);
  for (const trace of traces) run.push(decode(encode(trace)), trace.lastHeard);
  return run.take('Link');
}

/** The findings that stand, when links come a minute apart. */
function fraudOf(links: Link[]): Finding[] {
  const run = new MemoryRun([casesStage(CHECKS)]);
  for (const link of links) run.push(decode(encode(link))).advance(links.length > 100 ? 0 : MINUTE);
  const findings = run.advance(MINUTE).take('Finding');
  const standing = new Map(
    findings.map((finding) => [`${finding.user}/${finding.device}/${finding.id}`, finding]),
  );
  return [...standing.values()].filter(({ verdict }) => verdict === 'fraud');
}

const chargesOf = (findings: Finding[]) =>
  [
    ...new Set(findings.map((finding) => [finding.check, finding.user, ...finding.with].join(' '))),
  ].toSorted();
const charges = (...traces: Trace[][]) => chargesOf(fraudOf(linksOf(asReceived(traces))));
const BOTH = ['several-phones ann bob', 'several-phones bob ann'];

describe('several phones', () => {
  it('charges both accounts for the whole walk, with clocks two seconds apart', () => {
    const findings = fraudOf(linksOf(asReceived([ann, bob])));
    expect(chargesOf(findings)).toEqual(BOTH);
    const own = findings.filter(({ user }) => user === 'ann');
    expect(Math.min(...own.map(({ start }) => start))).toBeLessThanOrEqual(START);
    expect(Math.max(...own.map(({ end }) => end))).toBeGreaterThanOrEqual(walk.end);
    const { reasons, plots } = own[0].evidence;
    expect(plots.map(({ user, values }) => [user, values.length])).toEqual([
      [null, 100],
      ['bob', 100],
    ]);
    expect(JSON.stringify([reasons, plots.map(({ name }) => name)])).not.toContain('bob');
  });

  it.each([10 * SECOND, -4 * MINUTE, 10 * MINUTE])('does so with clocks %i ms apart', (clockMs) => {
    const wrong = tracesOf('bob', walk.record({ placement: 'waist', clockMs }), -clockMs);
    const findings = fraudOf(linksOf(asReceived([ann, wrong])));
    expect(chargesOf(findings)).toEqual(BOTH);
    const [own] = runsOf(
      findings.filter(({ user }) => user === 'bob'),
      0,
    );
    expect([own.start <= START + clockMs, own.end >= walk.end + clockMs]).toEqual([true, true]);
  });

  it('joins a phone that uploads six days late to the group', () => {
    const cat = tracesOf('cat', walk.record({ seed: 5, clockMs: -800 }), 6 * DAY);
    const pairs = ['ann bob', 'ann cat', 'bob ann', 'bob cat', 'cat ann', 'cat bob'];
    expect(charges(ann, bob, cat)).toEqual(pairs.map((pair) => `several-phones ${pair}`));
  });

  it('joins two phones that are hardly alike through a third that is like both', () => {
    const [dan, cat] = [1, 2].map((seed) =>
      copyOf(seed === 1 ? 'dan' : 'cat', START, { seconds: 180, noise: 4, seed, gyroscope: false }),
    );
    expect(charges(dan, cat)).toEqual([]);
    for (const order of [
      [ann, dan, cat],
      [dan, cat, ann],
    ]) {
      expect(chargesOf(fraudOf(linksOf(order.flat())))).toContain('several-phones dan cat');
    }
  });

  it("leaves friends in step, and one member's phone and watch, alone", () => {
    const friends = [2, 3, 4].map((person) =>
      tracesOf(`friend-${person}`, new Outing(person, START, PLAN, { inStepWith: walk }).record()),
    );
    const watch = tracesOf('ann', walk.record({ placement: 'wrist' }), 0, { device: 'watch' });
    expect(charges(ann, watch, ...friends)).toEqual([]);
  });

  it('finds the pair, and only it, through the index of a crowd, also with a wrong clock', () => {
    const first = minuteOf(START) * MINUTE_HOPS * HOP_MS;
    const crowd = range(80).map((person) => {
      const outing = new Outing(100 + person, first - MINUTE, [['walk', Infinity]]);
      const stream = quickTraces(`walker-${person}`, outing, first, new Random(person));
      return range(4).map((): Trace => ({ ...stream.next().value, keep: true, lastHeard: first }));
    });
    expect(charges(...crowd, ann, bob)).toEqual(BOTH);
    const wrong = tracesOf('bob', walk.record({ placement: 'waist', clockMs: 3 * MINUTE }), -3 * MINUTE);
    expect(charges(...crowd, ann, wrong)).toEqual(BOTH);
  });
});

describe('replays', () => {
  it.each<[string, Disguise]>([
    ['cut and turned', { skipSeconds: 47.3, seed: 9 }],
    ['rescaled and noisy', { scale: 0.8, noise: 0.3 }],
    ['resampled', { rateHz: 25, skipSeconds: 11 }],
    ['played faster', { speed: 1.07 }],
    ['without its gyroscope', { gyroscope: false }],
  ])('charges only the copier of a recording that is %s', (_, disguise) => {
    expect(charges(ann, copyOf('eve', START + DAY, disguise))).toEqual(['replay eve ann']);
  });

  it('takes the first received for the original, whatever its date and whichever reaches the stage first', () => {
    const backdated = copyOf('eve', START - HOUR, {}, 2 * HOUR);
    expect(charges(ann, backdated)).toEqual(['replay eve ann']);
    expect(chargesOf(fraudOf(linksOf([...backdated, ...ann])))).toEqual(['replay eve ann']);
  });

  it('calls a later copy with the very same times a replay, and a simultaneous one a second phone', () => {
    expect(charges(ann, copyOf('bob', START, { noise: 0.02 }, HOUR))).toEqual(['replay bob ann']);
    expect(charges(ann, copyOf('bob', START, { noise: 0.02 }))).toEqual(BOTH);
  });

  it('does not take the owner for a second phone of a copy that is dated minutes later', () => {
    expect(charges(ann, copyOf('eve', START + 5 * MINUTE, { seconds: 180, noise: 0.3 }))).toEqual([
      'replay eve ann',
    ]);
  });

  it("charges a member's own recording at another time, and their enrolment", () => {
    const again = copyOf('ann', START + HOUR);
    expect(charges(ann, again)).toEqual(['replay ann']);
    expect(
      charges(
        ann.map((trace) => ({ ...trace, enrolment: true })),
        again,
      ),
    ).toEqual(['replay ann']);
    expect(
      charges(
        ann,
        again.map((trace) => ({ ...trace, enrolment: true })),
      ),
    ).toEqual([]);
  });

  it('lets the owner send it again with its own times, even after a copier', () => {
    const links = linksOf(
      asReceived([ann, copyOf('eve', START + HOUR), copyOf('ann', START, {}, 2 * HOUR, 'new-phone')]),
    );
    expect(chargesOf(fraudOf(links))).toEqual(['replay eve ann']);
    expect(chargesOf(fraudOf(links.toReversed()))).toEqual(['replay eve ann']);
  });

  it('does not take another walk of the same person for one', () => {
    expect(charges(ann, tracesOf('ann', new Outing(1, START + HOUR, PLAN).record()))).toEqual([]);
  });

  it('looks back as far as the settings allow', () => {
    const traces = asReceived([ann, copyOf('eve', START + 3 * DAY)]);
    expect(linksOf(traces, { ...SETTINGS, matchDays: 4 })).not.toEqual([]);
    expect(linksOf(traces, { ...SETTINGS, matchDays: 2 })).toEqual([]);
  });

  it('holds credit back while the index is full, and forgets nothing', () => {
    const run = new MemoryRun([matchStage(CHECKS, { ...SETTINGS, matchMinutes: 3 })]);
    for (const trace of asReceived([ann, copyOf('eve', START + DAY)])) run.push(trace, trace.lastHeard);
    expect(run.take('Link')).toContainEqual(expect.objectContaining({ user: 'eve', kind: 'replay' }));
    expect(run.take('Finding').at(-1)).toMatchObject({
      user: 'eve',
      verdict: 'doubtful',
      model: 'index-full',
    });
  });
});

describe('the runtime', () => {
  const traces = asReceived([ann, bob, copyOf('eve', START + HOUR)]);
  const failed = (_stage: unknown, _input: unknown, error: unknown): never => {
    throw error;
  };

  /** Restores the stages from a checkpoint before each record. */
  function restarting(records: AnyRecord[]): { outputs: AnyRecord[]; stored: string } {
    const snapshot: Snapshot = new Map();
    const outputs = records.flatMap((record, i) => {
      const chain = new Chain(flow, [matchStage(CHECKS, SETTINGS), casesStage(CHECKS)], { failed }, snapshot);
      const sent = chain.process([{ record, time: i * SECOND }]);
      for (const [key, value] of chain.takeChanges()) {
        if (value) snapshot.set(key, value);
        else snapshot.delete(key);
      }
      return sent.map((output) => output.record);
    });
    return { outputs, stored: [...snapshot].map(([key, value]) => key + value.toString('latin1')).join() };
  }

  it('gives the same charges on three partitions, with their links in any order', () => {
    const partitions = range(3).map((at) =>
      traces.filter(({ keep, start }) => !keep || minuteOf(start) % 3 === at),
    );
    const links = partitions.flatMap((own) => linksOf(own));
    const spans = (findings: Finding[]) =>
      ['ann', 'bob', 'eve'].map((user) =>
        runsOf(
          findings.filter((finding) => finding.user === user),
          0,
        ).map(({ start, end }) => [start, end]),
      );
    const expected = fraudOf(linksOf(traces));
    expect(chargesOf(expected)).toEqual(['replay eve ann', ...BOTH]);
    for (const seed of [1, 2, 3])
      expect(spans(fraudOf(new Random(seed).shuffle(links)))).toEqual(spans(expected));
  });

  it('gives the same findings from every checkpoint', () => {
    const records = [...traces, ...range(5).map((): AnyRecord => ({ type: 'Tick' }))];
    const unbroken = new Chain(flow, [matchStage(CHECKS, SETTINGS), casesStage(CHECKS)], { failed }).process(
      records.map((record, i) => ({ record, time: i * SECOND })),
    );
    expect(unbroken.length).toBeGreaterThan(0);
    expect(restarting(records).outputs).toEqual(unbroken.map(({ record }) => record));
  });

  it("carries the release's traces over, but for an erased user's", () => {
    const old = [...ann, ...bob].filter(({ keep }) => keep);
    const snapshot: Snapshot = new Map(
      old.map((trace) => [
        `match:minute=${minuteOf(trace.start)}/${trace.user}/phone/${trace.start}`,
        Buffer.concat([
          Buffer.from(Float64Array.of(NaN).buffer),
          serialize({ ...trace, landmarks: new Int32Array(3) }),
        ]),
      ]),
    );
    const chain = new Chain(flow, [matchStage(CHECKS, SETTINGS)], { failed }, snapshot);
    const records = [
      { type: 'Erase', user: 'bob', id: 'e', devices: [] },
      { type: 'Tick' },
      ...copyOf('eve', START + HOUR),
    ];
    const outputs = chain.process(records.map((record) => ({ record, time: START + HOUR })));
    expect(
      chargesOf(fraudOf(outputs.map(({ record }) => record).filter(({ type }) => type === 'Link'))),
    ).toEqual(['replay eve ann']);
    const changes = chain.takeChanges();
    expect([...snapshot.keys()].map((key) => changes.get(key))).toEqual(old.map(() => null));
    expect([...changes.keys()].filter((key) => key.startsWith('#match:ann/'))).toHaveLength(
      old.filter(({ user }) => user === 'ann').length,
    );
  });

  it('lets go of chance links to strangers, and of their names when they are erased', () => {
    const [link] = linksOf(asReceived([ann, bob])).filter(({ user }) => user === 'bob');
    const cases = new Chain(flow, [casesStage(CHECKS)], { failed });
    const stored = () => cases.takeChanges().get(`cases:bob/${link.device}`)!;
    for (const minute of range(50)) {
      const weak = { ...link, other: `stranger-${minute}`, seconds: 5, values: 5, timing: 0.1, force: 0.1 };
      cases.process([
        { record: weak, time: minute * MINUTE },
        { record: { type: 'Tick' }, time: (minute + 0.5) * MINUTE },
      ]);
    }
    const before = stored();
    expect([before.length < 10_000, String(before).includes('stranger-0')]).toEqual([true, true]);
    cases.process([
      { record: { type: 'Forget', user: NOBODY, id: 'e', marker: digestOf('stranger-0') }, time: HOUR },
    ]);
    expect(String(stored())).not.toContain('stranger-0');
  });

  it('lets go of chance links to one stranger that lie far apart, and keeps those in a row', () => {
    const [link] = linksOf(asReceived([ann, bob])).filter(({ user }) => user === 'bob');
    const heldAt = (minute: number) => ({
      link,
      start: minute * MINUTE,
      end: (minute + 1) * MINUTE,
      heard: 0,
    });
    const { held, lapsed } = thinnedOut({ ...emptyCase(), held: [0, 10, 11, 30].map(heldAt) }, HOUR);
    expect([held.map(({ start }) => start / MINUTE), lapsed]).toEqual([
      [10, 11],
      ['ann', 'ann'],
    ]);
    expect(linkIn(held[0])).toMatchObject({ other: 'ann', own: link.own, force: link.force });
  });

  it("forgets an erased user's traces, and their part in others' cases", () => {
    const erase: AnyRecord = { type: 'Erase', user: 'ann', id: 'e', devices: [] };
    const [before, copy] = [asReceived([ann, bob]), copyOf('eve', START + HOUR)];
    expect(restarting([...before, erase, ...copy]).stored).not.toMatch(/match:ann\//);

    const run = new MemoryRun([matchStage(CHECKS, SETTINGS)]);
    for (const record of [...ann, erase, ...copy, ...bob]) run.push(record);
    expect(run.take('Link')).toEqual([]);

    const [first, ...late] = linksOf(before).filter(({ user }) => user === 'bob');
    const cases = new Chain(flow, [casesStage(CHECKS)], { failed });
    const forget: AnyRecord = { type: 'Forget', user: NOBODY, id: 'e', marker: digestOf('ann') };
    cases.process([first, forget, ...late].map((record) => ({ record, time: START + HOUR })));
    expect([...cases.takeChanges().values()].join()).not.toContain('ann');
  });

  it('checks whoever takes an erased id like anybody else', () => {
    const links = linksOf(asReceived([ann, bob])).filter(({ user }) => user === 'bob');
    const run = new MemoryRun([casesStage(CHECKS)]);
    run.push({ type: 'Forget', user: NOBODY, id: 'e', marker: digestOf('bob') }, START - MINUTE);
    for (const link of links) run.push(link);
    expect(
      run
        .settle()
        .take('Finding')
        .map(({ verdict }) => verdict),
    ).toContain('fraud');
  });
});

it.each([
  ['ann', 0.95, 'fraud'],
  ['ann', 0.8, 'doubtful'],
  ['bob', 0.8, 'fraud'],
])(
  "ann's walk again from %s, with a force alike at %d, is %s: it may be her watch's",
  (user, force, verdict) => {
    const run = new MemoryRun([casesStage(CHECKS)]);
    for (const link of linksOf(asReceived([ann, copyOf(user, START + DAY, { seconds: 170 })])))
      run.push({ ...link, force });
    const findings = run.advance(MINUTE).take('Finding');
    expect([...new Set(findings.map((finding) => finding.verdict))]).toEqual([verdict]);
  },
);

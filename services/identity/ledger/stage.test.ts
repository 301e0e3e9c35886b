import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { markerOf } from '../../../lib/rewards/names.ts';
import { Chain } from '../../../lib/runtime/chain.ts';
import { readSettings } from '../../../lib/runtime/settings.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../lib/time.ts';
import { decode, encode } from '../../../schemas/codec.ts';
import { tables } from '../../../lib/store/store.ts';
import { boutOf, findingOf } from '../../../test/support/books.ts';
import { ledgerStage } from './stage.ts';

const NOON = Date.parse('2026-03-02T12:00Z');

/** The ledger with a store and a clock of its own. It restarts from its checkpoint before every call. */
function openLedger(settings = {}) {
  const stage = ledgerStage(readSettings(settings, {}));
  const snapshot = new Map();
  const rows = new Map();
  const sent = [];
  let now = NOON + HOUR;
  let commands = 0;

  function push(...records) {
    const chain = new Chain(
      [stage],
      {
        failed: (_stage, _input, error) => {
          throw error;
        },
      },
      snapshot,
    );
    const outputs = chain.process(records.map((record) => ({ record, time: now })));
    for (const [key, value] of chain.takeChanges()) {
      if (value) snapshot.set(key, value);
      else snapshot.delete(key);
    }
    const results = outputs.map(({ record }) => decode(encode(record)));
    for (const result of results.filter(({ type }) => type in tables)) {
      const { time, key } = tables[result.type];
      rows.set(['type', 'user', time, ...key].map((field) => result[field]).join(), result);
    }
    sent.push(...results);
    return results;
  }
  const wait = (ms) => ((now += ms), push({ type: 'Tick' }));
  const all = (type, user = 'ann') =>
    [...rows.values()].filter((row) => row.type === type && row.user === user);

  return {
    snapshot,
    sent,
    push,
    wait,
    all,
    now: () => now,
    add: (...records) => (push(...records), wait(3 * SECOND)),
    account: (user) => all('Account', user)[0],
    alerts: (user) =>
      all('Alert', user)
        .filter(({ state }) => state !== 'withdrawn')
        .toSorted((a, b) => a.start - b.start),
    decide(action, terms = {}) {
      const id = `d${++commands}`;
      const blank = {
        target: null,
        device: null,
        start: null,
        end: null,
        seconds: null,
        steps: null,
        timeZone: null,
      };
      const command = {
        type: 'Decide',
        user: 'ann',
        id,
        decision: id,
        action,
        by: 'rita',
        note: '',
        ...blank,
        ...terms,
      };
      const { status, body } = push(command).find(({ type }) => type === 'Outcome');
      return { status, ...(status === 201 ? JSON.parse(body) : { detail: body }) };
    },
    pay: (payout) =>
      push({ type: 'Pay', user: '*', id: `p${++commands}`, payout, partition: 0 }).filter(
        ({ type }) => type === 'Payment',
      ),
  };
}

const walk = boutOf('ann', NOON, 100);
const shares = ({ shares: all }) => all.map(({ status, reason, steps }) => `${status} ${reason} ${steps}`);

describe('credit', () => {
  test.each([
    ['genuine', 'credited genuine 200'],
    ['fraud', 'withheld impostor 200'],
    ['doubtful', 'pending doubtful 200'],
    ['inconclusive', 'pending inconclusive 200'],
  ])('a %s gait is %s', (verdict, share) => {
    const ledger = openLedger();
    ledger.add(walk, findingOf(walk, verdict));
    expect(shares(ledger.all('LedgerDay')[0])).toEqual([share]);
    expect(ledger.all('BoutCredit')).toMatchObject([
      { model: 'phone-1', checkModel: 'check-1', threshold: 0.99 },
    ]);
    expect(ledger.alerts()).toHaveLength(verdict === 'fraud' ? 1 : 0);
  });

  test('a genuine bout is credited from its start, with the stairs beside it but not those far away', () => {
    const ledger = openLedger();
    const stairs = boutOf('ann', walk.end, 40, { label: 'upstairs' });
    const lone = boutOf('ann', walk.end + 10 * MINUTE, 30, { label: 'downstairs' });
    ledger.add(
      walk,
      stairs,
      lone,
      findingOf(walk, 'genuine', { start: NOON + 40 * SECOND, end: walk.end - 4 * SECOND }),
    );
    expect(shares(ledger.account())).toEqual(['credited genuine 280', 'pending unchecked 60']);
  });

  test('a few genuine strides at the end do not pay for an hour that could not be checked', () => {
    const ledger = openLedger();
    const hour = boutOf('ann', NOON, 3600);
    const last = hour.end - 20 * SECOND;
    ledger.add(
      hour,
      findingOf(hour, 'inconclusive', { end: last }),
      findingOf(hour, 'genuine', { start: last }),
    );
    expect(ledger.account().creditedSeconds).toBe(30);
  });

  test.each(['mechanical', 'replay'])('%s outranks a genuine gait, for its own stretch', (check) => {
    const ledger = openLedger();
    ledger.add(
      walk,
      findingOf(walk, 'genuine'),
      findingOf(walk, 'fraud', { check, start: NOON + 30 * SECOND }),
    );
    expect(shares(ledger.account())).toEqual(['credited genuine 60', `withheld ${check} 140`]);
    expect(ledger.alerts()).toMatchObject([{ kind: check, stakeSeconds: 70, stakeSteps: 140 }]);
  });

  test('of several phones, the account whose gait it is keeps its credit, unless that gait is enrolled twice', () => {
    const ledger = openLedger();
    const other = boutOf('bob', NOON, 100);
    const together = (bout, user) => findingOf(bout, 'fraud', { check: 'several-phones', with: [user] });
    ledger.add(
      walk,
      other,
      findingOf(walk, 'genuine'),
      together(walk, 'bob'),
      together(walk, 'cat'),
      together(other, 'ann'),
    );
    expect(ledger.alerts()).toMatchObject([{ with: ['bob', 'cat'], stakeSteps: 0 }]);
    expect([ledger.account().creditedSteps, ledger.account('bob').withheldSteps]).toEqual([200, 200]);

    ledger.add(
      findingOf({ ...walk, device: '', end: NOON }, 'doubtful', { check: 'enrolment', with: ['bob'] }),
    );
    expect(ledger.account().creditedSteps).toBe(0);
    ledger.decide('dismiss', { target: ledger.all('EnrolmentMatch')[0].id });
    expect(ledger.account().creditedSteps).toBe(200);
  });

  test('a phone and a watch count once, by the one with the better claim', () => {
    const ledger = openLedger();
    const watch = boutOf('ann', NOON - 20 * SECOND, 100, { device: 'watch' });
    ledger.add(watch, walk, findingOf(walk, 'genuine'));
    expect(ledger.account()).toMatchObject({ activeSeconds: 120, creditedSeconds: 100, pendingSeconds: 20 });
    ledger.add(findingOf(watch, 'genuine'));
    expect(ledger.account()).toMatchObject({ activeSeconds: 120, creditedSeconds: 120, steps: 240 });
  });

  test('walking to enrol earns nothing on any device, even in shadow mode', () => {
    const ledger = openLedger({ shadow: 'true' });
    const watch = { ...walk, device: 'a-watch' };
    ledger.add(
      walk,
      watch,
      findingOf(watch, 'genuine'),
      findingOf(walk, 'inconclusive', { check: 'enrolment' }),
    );
    expect(shares(ledger.account())).toEqual(['withheld enrolment 200']);
  });

  test('shadow mode alerts, says what it would have withheld, and pays', () => {
    const ledger = openLedger({ shadow: 'true' });
    ledger.add(walk, findingOf(walk, 'fraud'));
    expect(shares(ledger.account())).toEqual(['credited impostor 200']);
    expect(ledger.alerts()).toMatchObject([{ state: 'open', stakeSteps: 200 }]);
  });

  test("days are the user's own, through a change of clocks, else the operator's", () => {
    const ledger = openLedger({ timeZone: 'Asia/Kathmandu' });
    const late = boutOf('ann', Date.parse('2026-03-08T18:14Z'), 100);
    const early = boutOf('ann', Date.parse('2026-03-09T03:59:30Z'), 100);
    const days = () => Object.fromEntries(ledger.all('LedgerDay').map(({ day, steps }) => [day, steps]));
    ledger.add(late, early);
    expect(days()).toEqual({ '2026-03-08': 120, '2026-03-09': 280 });
    ledger.decide('time-zone', { timeZone: 'America/New_York' });
    expect(days()).toEqual({ '2026-03-08': 260, '2026-03-09': 140 });
  });

  test('a bout that is no exercise is listed, and keeps no state', () => {
    const ledger = openLedger();
    ledger.add({ ...walk, label: 'still', exercise: false });
    expect(ledger.all('BoutCredit')).toMatchObject([{ label: 'still', status: null, creditedSeconds: 0 }]);
    expect(ledger.snapshot.size).toBe(0);
  });
});

describe('alerts', () => {
  test('an incident is one alert, which names the one that it replaces when it grows backwards', () => {
    const ledger = openLedger();
    const bouts = [2, 3, 0, 30].map((minute) => boutOf('ann', NOON + minute * MINUTE, 50));
    for (const bout of bouts) ledger.add(bout, findingOf(bout, 'fraud'));
    const [first] = ledger.sent.filter(({ type }) => type === 'Alert');
    expect(ledger.alerts()).toMatchObject([
      {
        start: NOON,
        end: bouts[1].end,
        stakeSteps: 300,
        replaces: first.id,
        evidence: { plots: [{ name: 'stride' }] },
      },
      { start: bouts[3].start, replaces: null },
    ]);
  });

  test('a revised finding withdraws an open alert, but not a decided one', () => {
    const ledger = openLedger();
    ledger.add(walk, findingOf(walk, 'fraud'));
    ledger.add(findingOf(walk, 'genuine', { revision: 2 }));
    expect([ledger.alerts(), ledger.account().creditedSteps]).toEqual([[], 200]);
    ledger.add(findingOf(walk, 'fraud', { revision: 3 }));
    ledger.decide('confirm', { target: ledger.alerts()[0].id });
    ledger.add(findingOf(walk, 'genuine', { revision: 4 }));
    expect([ledger.alerts()[0].state, ledger.account().creditedSteps]).toEqual(['confirmed', 0]);
  });

  test('the order of arrival changes no total, bout or alert, and the entries add up to each day', () => {
    const device = fc.constantFrom('phone', 'watch');
    const slot = fc.integer({ min: 0, max: 11 });
    const startOf = (at) => NOON + 11.8 * HOUR + at * 100 * SECOND + (at > 8 ? HOUR : 0);
    const bouts = fc.uniqueArray(
      fc.record({
        device,
        slot,
        seconds: fc.integer({ min: 3, max: 100 }),
        label: fc.constantFrom('walking', 'upstairs'),
      }),
      { selector: (bout) => bout.device + bout.slot, maxLength: 12 },
    );
    const findings = fc.array(
      fc.record({
        device,
        slot,
        from: fc.nat(80),
        seconds: fc.integer({ min: 5, max: 250 }),
        check: fc.constantFrom('impostor', 'impostor', 'mechanical', 'several-phones'),
        verdict: fc.constantFrom('genuine', 'fraud', 'doubtful', 'inconclusive'),
      }),
      { maxLength: 16, size: 'max' },
    );
    const recordsOf = (someBouts, someFindings) => [
      ...someBouts.flatMap(({ slot: at, seconds, ...more }) => {
        const start = startOf(at) + (more.device === 'watch' ? 33_333 : 0);
        return [
          boutOf('ann', start, 2, { ...more, open: true }),
          boutOf('ann', start, seconds, { ...more, revision: 2 }),
        ];
      }),
      ...someFindings.map(({ slot: at, from, seconds, check, verdict, ...more }, revision) => {
        const start = startOf(at) + from * SECOND;
        const stretch = { user: 'ann', ...more, start, end: start + seconds * SECOND };
        return findingOf(stretch, verdict, {
          check,
          revision,
          id: `${check}/${more.device}/${at}`,
          with: [`user${revision}`],
        });
      }),
    ];
    const finalOf = (ledger) => {
      const bare = (rows) =>
        rows
          .map(({ revision: _r, replaces: _a, pendingSince: _p, due: _d, ...row }) => row)
          .toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
      const days = ledger.all('LedgerDay').filter(({ activeSeconds }) => activeSeconds > 0);
      return [days, ledger.all('BoutCredit'), ledger.alerts()].map(bare);
    };
    const orders = fc
      .tuple(bouts, findings)
      .map((parts) => recordsOf(...parts))
      .chain((records) =>
        fc.tuple(fc.constant(records), fc.shuffledSubarray(records, { minLength: records.length })),
      );
    fc.assert(
      fc.property(orders, ([records, shuffled]) => {
        const [atOnce, oneByOne] = [openLedger(), openLedger()];
        atOnce.add(...records);
        for (const record of shuffled) oneByOne.add(record);
        expect(finalOf(oneByOne)).toEqual(finalOf(atOnce));
        for (const { day, steps, creditedSteps } of oneByOne.all('LedgerDay')) {
          const entries = oneByOne.all('LedgerEntry').filter((entry) => entry.day === day);
          const sum = (field) => entries.reduce((total, entry) => total + entry[field], 0);
          expect([sum('steps'), sum('creditedSteps')]).toEqual([steps, creditedSteps]);
        }
      }),
      { seed: 1, numRuns: 80 },
    );
  });
});

describe('decisions', () => {
  test('each names its token, moves the ledger, and can be reversed once', () => {
    const ledger = openLedger();
    ledger.add(walk, findingOf(walk, 'fraud'));
    const target = ledger.alerts()[0].id;
    const dismissal = ledger.decide('dismiss', { target });
    expect(dismissal).toMatchObject({ by: 'rita', creditedSteps: 200 });
    expect(ledger.decide('confirm', { target })).toMatchObject({ status: 409, detail: /already dismissed/ });
    expect(ledger.decide('reverse', { target: dismissal.id }).creditedSteps).toBe(-200);
    expect(ledger.decide('reverse', { target: dismissal.id }).status).toBe(409);
    expect(ledger.alerts()).toMatchObject([{ state: 'open', decision: null }]);
    expect(ledger.all('LedgerEntry').map(({ decision }) => decision)).toEqual([null, 'd1', 'd3']);
  });

  test('a credited bout outranks an open alert, but not a confirmed one', () => {
    const ledger = openLedger();
    const bout = { device: 'phone', start: NOON };
    ledger.add(walk, findingOf(walk, 'fraud'));
    expect(ledger.decide('credit', bout).creditedSteps).toBe(200);
    expect(ledger.decide('credit', bout).status).toBe(409);
    expect(ledger.decide('confirm', { target: ledger.alerts()[0].id }).creditedSteps).toBe(-200);
  });

  test('an adjustment sent twice under one id counts once, and is no exercise', () => {
    const ledger = openLedger();
    const adjustment = { decision: 'ticket-7', seconds: 60.5, steps: 100 };
    ledger.decide('adjust', adjustment);
    ledger.decide('adjust', adjustment);
    expect(ledger.decide('adjust', { ...adjustment, steps: 5 }).status).toBe(409);
    expect(ledger.account()).toMatchObject({ steps: 0, creditedSteps: 100, creditedSeconds: 60.5 });
  });

  test('an exemption credits what was pending and stops gait alerts, but no others, until it ends', () => {
    const ledger = openLedger();
    ledger.add(walk, findingOf(walk, 'doubtful'));
    expect(ledger.decide('exempt', { end: NOON + DAY }).creditedSteps).toBe(200);
    const [limp, cradle, after] = [2, 3, 30].map((hours) => boutOf('ann', NOON + hours * HOUR, 100));
    ledger.add(
      limp,
      cradle,
      after,
      findingOf(limp, 'fraud'),
      findingOf(cradle, 'fraud', { check: 'mechanical' }),
      findingOf(after, 'fraud'),
    );
    expect(shares(ledger.account())).toEqual([
      'credited exempt 400',
      'withheld impostor 200',
      'withheld mechanical 200',
    ]);
    expect(ledger.alerts().map(({ start }) => start)).toEqual([cradle.start, after.start]);
  });

  test('a refusal leaves nothing behind', () => {
    const ledger = openLedger();
    expect(ledger.decide('credit', { device: 'phone', start: NOON }).status).toBe(404);
    expect([ledger.snapshot.size, ledger.all('Decision')]).toEqual([0, []]);
  });
});

describe('time', () => {
  test.each([
    ['review', 'review inconclusive 200'],
    ['credit', 'credited deadline 200'],
    ['withhold', 'withheld deadline 200'],
  ])('at the deadline, the policy %s makes pending credit %s', (pendingPolicy, share) => {
    const ledger = openLedger({ pendingPolicy });
    ledger.add(walk, findingOf(walk, 'inconclusive'));
    ledger.wait(13 * DAY);
    expect(shares(ledger.account())).toEqual(['pending inconclusive 200']);
    ledger.wait(DAY);
    expect(shares(ledger.account())).toEqual([share]);
    expect(ledger.all('LedgerEntry').at(-1).cause).toBe('deadline');
  });

  test('credit in review waits for as long as it takes', () => {
    const ledger = openLedger();
    ledger.add(walk);
    for (let i = 0; i < 5; i++) ledger.wait(200 * DAY);
    expect(ledger.decide('credit').creditedSteps).toBe(200);
    expect(ledger.all('LedgerDay')).toMatchObject([{ day: '2026-03-02', steps: 200, creditedSteps: 200 }]);
  });

  test('credited days leave the state once no backlog can come, and withheld ones after the appeal period', () => {
    const ledger = openLedger();
    const cheat = boutOf('ann', NOON - DAY, 100);
    ledger.add(walk, findingOf(walk, 'genuine'), cheat, findingOf(cheat, 'fraud'));
    const { id } = ledger.alerts()[0];
    ledger.wait(10 * DAY);
    expect(ledger.snapshot.size).toBe(3);
    ledger.add(walk, findingOf(walk, 'genuine'));
    ledger.wait(91 * DAY);
    expect([...ledger.snapshot.keys()]).toEqual(['ledger:ann']);
    expect(ledger.decide('dismiss', { target: id })).toMatchObject({ status: 409, detail: /appeal/ });
    expect(ledger.pay('all')).toMatchObject([{ creditedSteps: 200 }]);
  });
});

describe('payouts', () => {
  test('a run pays once, and later changes are adjustments in the next', () => {
    const ledger = openLedger();
    ledger.push(walk, findingOf(walk, 'genuine'));
    expect(ledger.pay('march')).toMatchObject([{ user: 'ann', creditedSeconds: 100, creditedSteps: 200 }]);
    ledger.add(findingOf(walk, 'fraud', { check: 'replay', start: NOON + 75 * SECOND }));
    expect(ledger.pay('march')).toEqual([]);
    expect(ledger.pay('april')).toMatchObject([{ creditedSeconds: -25, creditedSteps: -50 }]);
    expect(ledger.pay('may')).toEqual([]);
  });
});

describe('privacy', () => {
  test("an erased user leaves the others' evidence, also in findings still on their way", () => {
    const ledger = openLedger();
    const together = (start) =>
      findingOf(walk, 'fraud', { check: 'several-phones', with: ['gone-user', 'cat'], start });
    const match = findingOf({ ...walk, device: '', end: NOON }, 'doubtful', {
      check: 'enrolment',
      with: ['gone-user'],
    });
    ledger.add(walk, together(NOON), match);
    ledger.push({ type: 'Forget', user: '*', id: 'f', marker: markerOf('gone-user') });
    ledger.add(together(NOON + SECOND));
    expect(ledger.alerts()).toMatchObject([{ with: ['cat'], stakeSteps: 200 }]);
    const kept =
      [...ledger.snapshot].flat().join() +
      JSON.stringify([ledger.all('Alert'), ledger.all('EnrolmentMatch')]);
    expect(kept).toContain('cat');
    expect(kept).not.toContain('gone-user');
  });

  test('withdrawing consent takes the strides out of gait evidence, and keeps the totals', () => {
    const ledger = openLedger();
    const own = boutOf('ann', NOON - HOUR, 50);
    ledger.add(walk, findingOf(walk, 'fraud'), own, findingOf(own, 'genuine'));
    const change = { user: 'ann', id: 's', by: 'admin', note: '', minutes: null, device: null, start: null };
    ledger.add({ type: 'SignatureChange', action: 'withdraw-consent', ...change });
    expect(ledger.alerts()[0].evidence.plots).toEqual([]);
    expect(ledger.all('Decision')).toMatchObject([{ action: 'withdraw-consent', by: 'admin' }]);
    expect(ledger.account().creditedSteps).toBe(100);
  });
});

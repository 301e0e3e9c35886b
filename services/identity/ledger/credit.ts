// From verdicts to amounts: each moment counts once among a user's devices, on the day that it falls in.
import { cut, overlap, type Span } from '../../../lib/rewards/spans.ts';
import { DAY } from '../../../lib/time.ts';
import type { Bout, BoutCredit } from '../../../schemas/records.ts';
import type { BookedBout, Books, Posting } from './books.ts';
import { daysOf } from './days.ts';
import { creditFields, isPending, tallyOf, type Reason, type Status } from './tally.ts';
import type { Verdict } from './verdicts.ts';

export type Piece = Verdict & Posting;
export type Verdicts = (bout: BookedBout) => Array<Span & Verdict>;

/** Where devices overlap, the one with the best claim counts. */
const CLAIM: Record<Status, number> = { credited: 0, pending: 1, review: 1, withheld: 2, duplicate: 3 };

/** Walking to enrol earns nothing, on a second device either. */
const claimOf = ({ status, reason }: Verdict) => (reason === 'enrolment' ? -1 : CLAIM[status]);

export function piecesOf(bout: BookedBout, books: Books, verdictsOf: Verdicts): Piece[] {
  const rivals = books
    .bouts(bout)
    .filter((other) => other !== bout)
    .flatMap((other) => {
      const winsTie = other.start === bout.start ? other.device < bout.device : other.start < bout.start;
      return verdictsOf(other).map((verdict) => ({
        ...verdict,
        claim: claimOf(verdict) - (winsTie ? 0.5 : 0),
      }));
    });
  const verdicts = verdictsOf(bout);
  const days = daysOf(bout, bout.timeZone);
  return cut(bout, [...verdicts, ...rivals, ...days]).map((span) => {
    const own = verdicts.find((verdict) => overlap(verdict, span))!;
    const beaten = rivals.some((rival) => overlap(rival, span) && rival.claim < claimOf(own));
    const { status, reason, finding, incident }: Verdict = beaten ? DUPLICATE : own;
    const shadowed = bout.shadow && !NEVER_SHADOWED.includes(reason);
    return {
      day: days.find((day) => overlap(day, span))!.day,
      status: shadowed ? 'credited' : status,
      reason,
      finding,
      alert: incident?.id ?? null,
      ms: span.end - span.start,
      steps: stepsIn(bout, span),
    };
  });
}

const DUPLICATE: Verdict = { status: 'duplicate', reason: 'other-device' };
const NEVER_SHADOWED: Reason[] = ['other-device', 'enrolment', 'decision'];

/** A hop's steps belong to the piece in which the hop starts. */
function stepsIn({ start, end, hopMs, stepsByHop }: BookedBout, span: Span): number {
  const hopAt = (time: number) => (time === end ? Infinity : Math.ceil((time - start) / hopMs));
  const last = Math.min(hopAt(span.end), stepsByHop.length);
  let steps = 0;
  for (let hop = hopAt(span.start); hop < last; hop++) steps += stepsByHop[hop];
  return steps;
}

/** The pieces, with those alike added up. */
export function postingsOf(pieces: Piece[]): Posting[] {
  const postings: Posting[] = [];
  for (const { day, status, reason, alert, ms, steps } of pieces) {
    const alike = postings.find(
      (other) =>
        other.day === day && other.status === status && other.reason === reason && other.alert === alert,
    );
    if (alike) Object.assign(alike, { ms: alike.ms + ms, steps: alike.steps + steps });
    else postings.push({ day, status, reason, alert, ms, steps });
  }
  return postings;
}

export const dueOf = ({ seen }: Pick<BookedBout, 'seen'>, { policy }: Books): number =>
  Math.round(seen + policy.pendingDays * DAY);

const EXPLANATIONS: Record<Reason, string> = {
  genuine: "The gait is the member's own.",
  exempt: 'The member is exempt from gait checks.',
  dismissed: 'A reviewer dismissed the alert.',
  decision: 'A reviewer decided it.',
  deadline: "Nothing settled it by the deadline, so the operator's policy did.",
  adjustment: 'A reviewer adjusted the credit.',
  enrolment: 'It was walked to enrol, which earns no credit.',
  impostor: "The gait is not the member's.",
  'several-phones': "The device moved as one body with another account's.",
  mechanical: 'The movement is not that of a person walking or running.',
  replay: 'The same movement was received before.',
  doubtful: 'A check has doubts, too slight for an alert.',
  inconclusive: "The gait check could not tell whether it is the member's.",
  unchecked: 'No gait check covers it: it is too short, still under way, or neither walking nor running.',
  'other-device': "Another of the member's devices counted the same time.",
};

/** A bout is described by the gravest status that holds for a tenth of it, so that a stray second hides nothing. */
const ATTENTION: Status[] = ['withheld', 'review', 'pending', 'credited', 'duplicate'];

export function rowOf(bout: BookedBout, pieces: Piece[], books: Books): BoutCredit {
  const tally = tallyOf(pieces);
  const notable = tally.filter(({ ms }) => ms >= (bout.end - bout.start) / 10);
  const [main] = (notable.length > 0 ? notable : tally).toSorted(
    (a, b) => ATTENTION.indexOf(a.status) - ATTENTION.indexOf(b.status) || b.ms - a.ms,
  );
  const { finding } = pieces.findLast(
    ({ status, reason }) => status === main.status && reason === main.reason,
  )!;
  const pending = tally.some(isPending);
  return {
    ...plainRowOf({ ...bout, ...books.stamp() }),
    ...creditFields(tally),
    exercise: true,
    status: main.status,
    reason: main.reason,
    explanation: [
      EXPLANATIONS[main.reason],
      ...(finding?.reasons ?? []),
      ...(bout.shadow ? ['Shadow mode was on, in which no check holds credit back.'] : []),
    ],
    checkModel: finding?.model ?? null,
    fraudScore: finding?.fraudScore ?? null,
    threshold: finding?.threshold ?? null,
    alerts: [...new Set(pieces.flatMap(({ alert }) => alert ?? []))],
    decisions: bout.rulings.map(({ id }) => id),
    pendingSince: pending ? bout.seen : null,
    due: pending ? dueOf(bout, books) : null,
  };
}

/** The row of a bout that is no exercise. */
export function plainRowOf(bout: Omit<Bout, 'type' | 'exercise' | 'stepsByHop'>): BoutCredit {
  const {
    user,
    device,
    start,
    end,
    revision,
    open,
    label,
    steps,
    cadence,
    strideVariability,
    symmetry,
    model,
  } = bout;
  return {
    type: 'BoutCredit',
    ...{
      user,
      device,
      start,
      end,
      revision,
      open,
      label,
      steps,
      cadence,
      strideVariability,
      symmetry,
      model,
    },
    ...creditFields([]),
    exercise: false,
    status: null,
    reason: null,
    explanation: [],
    checkModel: null,
    fraudScore: null,
    threshold: null,
    alerts: [],
    decisions: [],
    pendingSince: null,
    due: null,
  };
}

// A doubt only holds credit back. An alert takes overwhelming evidence, or doubts that repeat.
import { evidenceOf, pooled, thresholdsOf, type Weighed } from '../../../lib/gait/evidence.ts';
import { DAY } from '../../../lib/time.ts';
import type { Finding } from '../../../schemas/records.ts';
import { REVISIONS, sendFinding, type Conclusion } from './findings.ts';
import type { Doubt, Member, Place } from './member.ts';

const DOUBT_MS = 7 * DAY;
const MOST_DOUBTS = 6;
/** However unlike the owner's, a shorter stretch may be a load, a slope or a phone in the hand. */
const FEWEST_SECONDS = 40;

/** The latest doubts that, with this stretch, are enough to accuse; none if they are not. */
export function grounds(
  { account, context, policy }: Member,
  stretch: Weighed[],
): { doubts: Doubt[]; seconds: number } | undefined {
  const { accusation } = thresholdsOf(policy.falseAccusationRate);
  const recent = account!.doubts.filter(({ seen }) => seen > context.now - DOUBT_MS);
  for (let from = 0; from <= recent.length; from++) {
    const doubts = recent.slice(from);
    const all = pooled([...doubts, ...stretch]);
    if (all.seconds >= FEWEST_SECONDS && evidenceOf(all) <= accusation)
      return { doubts, seconds: all.seconds };
  }
  return undefined;
}

/** Extends an accusation to the doubts that led to it. */
export function accuse(member: Member, doubts: Doubt[], conclusion: Conclusion): void {
  for (const doubt of doubts.filter(({ accused }) => !accused)) {
    member.edit();
    doubt.accused = true;
    sendFinding(member, doubt, REVISIONS.accused, conclusion);
  }
}

/** Notes how a stretch ended. The owner's own steps on a device end the doubts about it. */
export function remember(member: Member, place: Place, verdict: Finding['verdict'], fair: Weighed[]): void {
  const { doubts } = member.account!;
  if (verdict === 'genuine' && doubts.length > 0) {
    member.edit().doubts = doubts.filter(({ device }) => device !== place.device);
  } else if ((verdict === 'doubtful' || verdict === 'fraud') && fair.length > 0) {
    const doubt = { ...place, ...pooled(fair), accused: verdict === 'fraud', seen: member.context.now };
    member.edit().doubts = [...doubts, doubt].slice(-MOST_DOUBTS);
  }
}

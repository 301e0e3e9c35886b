import { groupBy } from '../../../lib/platform/lists.ts';
import { digestOf, NOBODY } from '../../shared/rewards/names.ts';
import { runsOf, widen, type Span } from '../../../lib/platform/spans.ts';
import type { Context, Stage } from '../../../lib/platform/runtime/stage.ts';
import { DAY, HOUR, SECOND } from '../../../lib/platform/time.ts';
import { CHEATS } from '../../../schemas/cheats.ts';
import type { Finding, Link } from '../../../schemas/records.ts';
import { evidenceOf } from './evidence.ts';
import {
  chargeOf,
  emptyCase,
  GAP_MS,
  hold,
  linkIn,
  mostlyShared,
  opened,
  thinnedOut,
  type Case,
  type Held,
  type Verdict,
} from './held.ts';
import { forgetShared, noteGait, noteShared, STRETCHES, type Stretch } from './one-earner.ts';
import { strengthOf, type Proof } from './proof.ts';

/** Links come from every partition, so a case waits for the slower ones before it is judged. */
const SETTLE_MS = 3 * SECOND;
const KEEP_MS = HOUR;
/** A finding also covers the seconds around a link that were too few to compare. */
const EDGE_MS = 15 * SECOND;
const ERASED_PREFIX = `${NOBODY}erased/`;

/** Gathers links, in any order, until they prove a replay or several phones on one body. */
export function casesStage(checks: Array<{ kind: string; proof?: Proof }>): Stage<Case, unknown, Stretch> {
  // A duplicate is a copy like any other, but for what follows from it.
  const proofOf = ({ kind }: Link) =>
    checks.find((check) => check.kind === (kind === 'duplicate' ? 'replay' : kind))!.proof!;

  function sendFinding(
    held: Held,
    span: Span,
    verdict: Verdict,
    own: Case<Link>,
    context: Context<Case, Stretch>,
  ): void {
    const { link } = held;
    if (link.kind === 'duplicate') return;
    const id = held.said?.id ?? `${digestOf(link.other)}/${link.start}`;
    const revision = ++own.revisions;
    held.said = verdict === 'genuine' ? undefined : { ...span, id, revision, verdict };
    const finding: Finding = {
      type: 'Finding',
      user: link.user,
      device: link.device,
      id,
      revision,
      check: link.kind,
      ...span,
      verdict,
      fraudScore: { fraud: 1 - 0.1 ** (1 + strengthOf(proofOf(link), [link])), doubtful: 0.5, genuine: 0 }[
        verdict
      ],
      threshold: 0.9,
      model: 'trace-1',
      with: link.other === link.user ? [] : [link.other],
      evidence: evidenceOf(link, proofOf(link)),
    };
    context.send('bookings', finding);
    if (CHEATS[link.kind].sparesOwner) noteShared(link, finding, context);
  }

  function judge(own: Case<Link>, context: Context<Case, Stretch>): void {
    // Whoever sent a recording first may send it again, even after a cheat has.
    const duplicates = own.held.filter(({ link }) => link.kind === 'duplicate');
    const isOwn = (held: Held) =>
      held.link.kind === 'replay' && duplicates.some((duplicate) => mostlyShared(duplicate, held));
    for (const held of own.held.filter(isOwn))
      if (held.said) sendFinding(held, spanOf(held.said), 'genuine', own, context);

    for (const links of groupBy(
      own.held.filter((held) => !isOwn(held)),
      ({ link }) => chargeOf(link),
    ).values()) {
      const { kind, other } = links[0].link;
      if (kind === 'duplicate') continue;
      let tried = kind === 'several-phones' ? own.lapsed.filter((user) => user === other).length : 0;
      for (const { items } of runsOf(links, GAP_MS)) {
        const row = items.map(({ link }) => link);
        if (!items.some(({ said }) => said) && strengthOf(proofOf(row[0]), row, tried) < 1) {
          tried += row.length;
          continue;
        }
        const verdict = row.every((link) => proofOf(link).excuses?.(link)) ? 'doubtful' : 'fraud';
        items.forEach((held, i) => {
          const span = widen(
            { start: Math.min(held.start, items[i - 1]?.end ?? Infinity), end: held.end },
            EDGE_MS,
          );
          if (held.said?.verdict !== verdict || span.start < held.said.start || span.end !== held.said.end)
            sendFinding(held, span, verdict, own, context);
        });
      }
    }
  }

  return {
    name: 'cases',
    input: 'findings',
    outputs: ['bookings'],
    next: 'bookings',
    disk: STRETCHES,
    on: {
      Finding(finding, context) {
        context.send('bookings', finding);
        if (finding.check === 'impostor') noteGait(finding, context);
      },
      Link(link, { state, now }) {
        const predatesErasure = (user: string, time: number) =>
          time < (state.peek(ERASED_PREFIX + digestOf(user))?.erasedAt ?? -Infinity);
        if (predatesErasure(link.user, link.start) || predatesErasure(link.other, link.start + link.offsetMs))
          return;
        const key = `${link.user}/${link.device}`;
        const own = state.get(key) ?? emptyCase();
        state.set(key, own);
        if (own.judged) state.wakeAt(key, now + SETTLE_MS);
        own.judged = false;
        hold(own, link, now, proofOf(link));
      },
      Forget({ marker }, context) {
        const { state, now } = context;
        forgetShared(marker, context);
        for (const key of state.keys()) {
          const { held, lapsed } = state.peek(key)!;
          const isOther = (user: string) => digestOf(user) !== marker;
          const rest = {
            held: held.filter((each) => isOther(linkIn(each).other)),
            lapsed: lapsed.filter(isOther),
          };
          if (rest.held.length + rest.lapsed.length < held.length + lapsed.length)
            Object.assign(state.get(key)!, rest);
        }
        // Links that name the erased user may still be on their way. Whoever takes the id next is checked as usual.
        state.set(ERASED_PREFIX + marker, { ...emptyCase(), erasedAt: now });
        state.wakeAt(ERASED_PREFIX + marker, now + DAY);
      },
    },
    wake(key, context) {
      const kept = context.state.get(key)!;
      if (kept.judged) return context.state.delete(key);
      const own = { ...opened(kept), judged: true };
      judge(own, context);
      context.state.set(key, thinnedOut(own, context.now));
      context.state.wakeAt(key, context.now + KEEP_MS);
    },
  };
}

const spanOf = ({ start, end }: Span): Span => ({ start, end });

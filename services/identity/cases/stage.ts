import { groupBy } from '../../../lib/platform/lists.ts';
import { digestOf, NOBODY } from '../../shared/rewards/names.ts';
import { gapBetween, overlap, runsOf, widen, type Span } from '../../../lib/platform/spans.ts';
import type { Context, Stage } from '../../../lib/platform/runtime/stage.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../lib/platform/time.ts';
import { CHEATS } from '../../../schemas/cheats.ts';
import type { Finding, Link } from '../../../schemas/records.ts';
import { evidenceOf } from './evidence.ts';
import { forgetShared, noteGait, noteShared, STRETCHES, type Stretch } from './one-earner.ts';
import { strengthOf, type Proof } from './proof.ts';

/** Links come from every partition, so a case waits for the slower ones before it is judged. */
const SETTLE_MS = 3 * SECOND;
const KEEP_MS = HOUR;
/** In a crowd every device is a little like a stranger now and then. Such a lone link goes much sooner. */
const LONE_MS = 5 * MINUTE;
/** Proof extends to links that are at most this far apart, and to the time between them. */
const GAP_MS = 2.2 * MINUTE;
/** A finding also covers the seconds around a link that were too few to compare. */
const EDGE_MS = 15 * SECOND;
const MOST_LINKS = 240;
const ERASED_PREFIX = `${NOBODY}erased/`;

type Verdict = 'fraud' | 'doubtful' | 'genuine';

interface Held extends Span {
  link: Link;
  /** The log's time when it came. */
  heard: number;
  /** The finding that stands for it. */
  said?: Span & { id: string; revision: number; verdict: Verdict };
}

/** All that links one device to others. */
interface Case {
  held: Held[];
  /** Whom the links were to that came to nothing and were let go. They still count as tries. */
  lapsed: string[];
  judged: boolean;
  revisions: number;
  /** Only under the key of an erased user. */
  erasedAt?: number;
}

const emptyCase = (): Case => ({ held: [], lapsed: [], judged: true, revisions: 0 });

/** Gathers links, in any order, until they prove a replay or several phones on one body. */
export function casesStage(checks: Array<{ kind: string; proof?: Proof }>): Stage<Case, unknown, Stretch> {
  // A duplicate is a copy like any other, but for what follows from it.
  const proofOf = ({ kind }: Link) =>
    checks.find((check) => check.kind === (kind === 'duplicate' ? 'replay' : kind))!.proof!;

  function sendFinding(
    held: Held,
    span: Span,
    verdict: Verdict,
    own: Case,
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

  function judge(own: Case, context: Context<Case, Stretch>): void {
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
            held: held.filter(({ link }) => isOther(link.other)),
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
      const own = context.state.get(key)!;
      if (own.judged) return context.state.delete(key);
      judge(own, context);
      own.judged = true;
      thinOut(own, context.now);
      context.state.wakeAt(key, context.now + KEEP_MS);
    },
  };
}

function thinOut(own: Case, now: number): void {
  const byOther = groupBy(own.held, ({ link }) => link.other);
  const isLone = (held: Held) =>
    byOther.get(held.link.other)!.every((other) => other === held || gapBetween(other, held) > GAP_MS);
  const hasLapsed = (held: Held) =>
    held.link.kind === 'several-phones' && !held.said && held.heard < now - LONE_MS && isLone(held);
  own.lapsed = [...own.lapsed, ...own.held.filter(hasLapsed).map(({ link }) => link.other)].slice(
    -MOST_LINKS,
  );
  own.held = own.held.filter((held) => !hasLapsed(held)).slice(-MOST_LINKS);
}

/** Links of one charge add up. Those between wrong clocks need more proof, so they are kept apart. */
const chargeOf = ({ kind, other, centreMs }: Link) => `${kind}/${other}/${Boolean(centreMs)}`;

const spanOf = ({ start, end }: Span): Span => ({ start, end });

const mostlyShared = (a: Span, b: Span) =>
  overlap(a, b) &&
  Math.min(a.end, b.end) - Math.max(a.start, b.start) > Math.min(a.end - a.start, b.end - b.start) / 2;

/** The same seconds can be linked twice, as a trace grows or through a third device. They count once. */
function hold(own: Case, link: Link, heard: number, proof: Proof): void {
  const twins = own.held.filter((held) => mostlyShared(held, link) && chargeOf(held.link) === chargeOf(link));
  if (twins.some((twin) => strengthOf(proof, [twin.link]) >= strengthOf(proof, [link]))) return;
  const said = twins.find((twin) => twin.said)?.said;
  own.held = [...own.held.filter((held) => !twins.includes(held)), { ...spanOf(link), link, heard, said }];
}

import { groupBy } from '../../../lib/learn/statistics/summary.ts';
import { markerOf, NOBODY } from '../../../lib/rewards/names.ts';
import { overlap, runsOf, widen, type Span } from '../../../lib/rewards/spans.ts';
import type { Context, Stage } from '../../../lib/runtime/stage.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../lib/time.ts';
import type { Link } from '../../../schemas/records.ts';
import { evidenceOf } from './evidence.ts';
import { strengthOf } from './proof.ts';

/** Links come from every partition, so a case waits for the slower ones before it is judged. */
const SETTLE_MS = 3 * SECOND;
const KEEP_MS = HOUR;
/** Proof extends to links that are at most this far apart, and to the time between them. */
const GAP_MS = 2.2 * MINUTE;
/** A finding also covers the seconds around a link that were too few to compare. */
const EDGE_MS = 15 * SECOND;
const MOST_LINKS = 240;
const ERASED_PREFIX = `${NOBODY}erased/`;

interface Held extends Span {
  link: Link;
  /** The finding that stands for it. */
  said?: Span & { id: string; revision: number };
}

/** All that links one device to others. */
interface Case {
  held: Held[];
  judged: boolean;
  revisions: number;
}

/** Gathers links, in any order, until they prove a replay or several phones on one body. */
export function casesStage(): Stage<Case> {
  function say(
    held: Held,
    span: Span,
    verdict: 'fraud' | 'genuine',
    own: Case,
    context: Context<Case>,
  ): void {
    const { link } = held;
    if (link.kind === 'duplicate') return;
    const id = held.said?.id ?? `${markerOf(link.other)}/${link.start}`;
    const revision = ++own.revisions;
    held.said = verdict === 'fraud' ? { ...span, id, revision } : undefined;
    context.send('findings', {
      type: 'Finding',
      user: link.user,
      device: link.device,
      id,
      revision,
      check: link.kind,
      ...span,
      verdict,
      fraudScore: verdict === 'fraud' ? 1 - 0.1 ** (1 + strengthOf(link.kind, [link])) : 0,
      threshold: 0.9,
      model: 'trace-1',
      with: link.other === link.user ? [] : [link.other],
      evidence: evidenceOf(link),
    });
  }

  function judge(own: Case, context: Context<Case>): void {
    // Whoever sent a recording first may send it again, even after a cheat has.
    const duplicates = own.held.filter(({ link }) => link.kind === 'duplicate');
    const isOwn = (held: Held) =>
      held.link.kind === 'replay' && duplicates.some((duplicate) => mostlyShared(duplicate, held));
    for (const held of own.held.filter(isOwn))
      if (held.said) say(held, spanOf(held.said), 'genuine', own, context);

    for (const links of groupBy(
      own.held.filter((held) => !isOwn(held)),
      ({ link }) => `${link.kind}/${link.other}`,
    ).values()) {
      const { kind } = links[0].link;
      if (kind === 'duplicate') continue;
      let tried = 0;
      for (const { items } of runsOf(links, GAP_MS)) {
        const row = items.map(({ link }) => link);
        if (!items.some(({ said }) => said) && strengthOf(kind, row, tried) < 1) {
          tried += row.length;
          continue;
        }
        items.forEach((held, i) => {
          const span = widen(
            { start: Math.min(held.start, items[i - 1]?.end ?? Infinity), end: held.end },
            EDGE_MS,
          );
          if (!held.said || span.start < held.said.start || span.end !== held.said.end)
            say(held, span, 'fraud', own, context);
        });
      }
    }
  }

  return {
    name: 'cases',
    input: 'findings',
    // Its findings go to the ledger in memory. The ledger reads the same topic, and has its ticks from there.
    outputs: [],
    on: {
      Link(link, { state, now }) {
        if ([link.user, link.other].some((user) => state.peek(ERASED_PREFIX + markerOf(user)))) return;
        const key = `${link.user}/${link.device}`;
        const own = state.get(key) ?? { held: [], judged: true, revisions: 0 };
        state.set(key, own);
        if (own.judged) state.wakeAt(key, now + SETTLE_MS);
        own.judged = false;
        hold(own, link);
      },
      Forget({ marker }, { state, now }) {
        for (const key of state.keys()) {
          const { held } = state.peek(key)!;
          const rest = held.filter(({ link }) => markerOf(link.other) !== marker);
          if (rest.length < held.length) state.get(key)!.held = rest;
        }
        // Links that name the erased user may still be on their way.
        state.set(ERASED_PREFIX + marker, { held: [], judged: true, revisions: 0 });
        state.wakeAt(ERASED_PREFIX + marker, now + DAY);
      },
    },
    wake(key, context) {
      const own = context.state.get(key)!;
      if (own.judged) return context.state.delete(key);
      judge(own, context);
      own.judged = true;
      own.held.splice(0, own.held.length - MOST_LINKS);
      context.state.wakeAt(key, context.now + KEEP_MS);
    },
  };
}

const spanOf = ({ start, end }: Span): Span => ({ start, end });

const mostlyShared = (a: Span, b: Span) =>
  overlap(a, b) &&
  Math.min(a.end, b.end) - Math.max(a.start, b.start) > Math.min(a.end - a.start, b.end - b.start) / 2;

/** The same seconds can be linked twice, as a trace grows or through a third device. They count once. */
function hold(own: Case, link: Link): void {
  const twins = own.held.filter(
    (held) => held.link.kind === link.kind && held.link.other === link.other && mostlyShared(held, link),
  );
  if (twins.some((twin) => strengthOf(link.kind, [twin.link]) >= strengthOf(link.kind, [link]))) return;
  const said = twins.find((twin) => twin.said)?.said;
  own.held = [...own.held.filter((held) => !twins.includes(held)), { ...spanOf(link), link, said }];
}

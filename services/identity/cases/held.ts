// The links that a case holds, and when it lets them go.
import { groupBy } from '../../../lib/platform/lists.ts';
import { gapBetween, overlap, type Span } from '../../../lib/platform/spans.ts';
import { MINUTE } from '../../../lib/platform/time.ts';
import { compact, expand } from '../../../schemas/codec.ts';
import type { Link } from '../../../schemas/records.ts';
import { strengthOf, type Proof } from './proof.ts';

/** In a crowd every device is a little like a stranger now and then. Such a lone link goes after this time. */
const LONE_MS = 5 * MINUTE;
/** Proof extends to links that are at most this far apart, and to the time between them. */
export const GAP_MS = 2.2 * MINUTE;
const MOST_LINKS = 240;

export type Verdict = 'fraud' | 'doubtful' | 'genuine';

export interface Held<Form = Link> extends Span {
  link: Form;
  /** The log's time when it came. */
  heard: number;
  /** The finding that stands for it. */
  said?: Span & { id: string; revision: number; verdict: Verdict };
}

/** All that links one device to others. A crowd gives many links, so the state has them compact; format 1 had not. */
export interface Case<Form = string | Link> {
  held: Array<Held<Form>>;
  /** Whom the links were to that came to nothing and were let go. They still count as tries. */
  lapsed: string[];
  judged: boolean;
  revisions: number;
  /** Only under the key of an erased user. */
  erasedAt?: number;
}

export const emptyCase = (): Case => ({ held: [], lapsed: [], judged: true, revisions: 0 });

export const linkIn = ({ link }: Case['held'][number]): Link =>
  typeof link === 'string' ? expand<Link>(link) : link;

export const opened = (own: Case): Case<Link> => ({
  ...own,
  held: own.held.map((held) => ({ ...held, link: linkIn(held) })),
});

/** The case as it is kept, without the links that have lapsed. */
export function thinnedOut(own: Case<Link>, now: number): Case {
  const byOther = groupBy(own.held, ({ link }) => link.other);
  const isLone = (held: Held) =>
    byOther.get(held.link.other)!.every((other) => other === held || gapBetween(other, held) > GAP_MS);
  const hasLapsed = (held: Held) =>
    held.link.kind === 'several-phones' && !held.said && held.heard < now - LONE_MS && isLone(held);
  const kept = own.held.filter((held) => !hasLapsed(held)).slice(-MOST_LINKS);
  return {
    ...own,
    lapsed: [...own.lapsed, ...own.held.filter(hasLapsed).map(({ link }) => link.other)].slice(-MOST_LINKS),
    held: kept.map((held) => ({ ...held, link: compact(held.link) })),
  };
}

/** Links of one charge add up. Those between wrong clocks need more proof, so they are kept apart. */
export const chargeOf = ({ kind, other, centreMs }: Link): string => `${kind}/${other}/${Boolean(centreMs)}`;

export const mostlyShared = (a: Span, b: Span): boolean =>
  overlap(a, b) &&
  Math.min(a.end, b.end) - Math.max(a.start, b.start) > Math.min(a.end - a.start, b.end - b.start) / 2;

/** The same seconds can be linked twice, as a trace grows or through a third device. They count once. */
export function hold(own: Case, link: Link, heard: number, proof: Proof): void {
  const twins = own.held.filter(
    (held) => mostlyShared(held, link) && chargeOf(linkIn(held)) === chargeOf(link),
  );
  if (twins.some((twin) => strengthOf(proof, [linkIn(twin)]) >= strengthOf(proof, [link]))) return;
  const said = twins.find((twin) => twin.said)?.said;
  const others = own.held.filter((held) => !twins.includes(held));
  own.held = [...others, { start: link.start, end: link.end, link: compact(link), heard, said }];
}

// From the similarity of single segments to a verdict on a bout.
import { dot } from '../learn/minimise.ts';
import { groupBy, sum } from '../learn/statistics/summary.ts';
import { SECOND } from '../time.ts';
import type { FraudScore } from '../../schemas/records.ts';
import type { GaitModel } from './model.ts';
import { SEGMENT_MS, type Piece } from './strides/segments.ts';
import { paceGap } from './strides/stride.ts';

/** Why a poor match says nothing against the owner. */
const OBSTACLES = {
  'not-enrolled': 'No gait is enrolled, so there is nothing to compare with.',
  gait: 'This gait was never enrolled: walking and running each need a signature.',
  placement: 'The device is carried in a place that was never enrolled.',
  pace: 'The pace is far from any that was enrolled.',
  stairs: 'Stairs are no test of gait.',
  unsteady: 'The steps are too uneven to compare.',
};
const TOO_LITTLE = 'Too little steady walking or running to compare.';

/** Under this regularity a mean stride is mostly noise. */
export const STEADY = 0.5;
const FAIR_PACE_GAP = 0.22;
const SAME_PLACEMENT = 0.25;

/** The segments of one outing share its shoes, ground and pocket, and so this much of their error. */
const SHARED_ERROR = 0.6;
/** The evidence, as a log likelihood ratio, from which steps are credited. */
const GENUINE = 0.5;
/** An active member's chances to be accused in a month. */
const OUTINGS_A_MONTH = 30;

export interface Weighed {
  similarity: number;
  seconds: number;
}

export interface Score extends Weighed {
  obstacle?: keyof typeof OBSTACLES;
}

export type Judgement = Pick<FraudScore, 'similarity' | 'fraudScore' | 'threshold' | 'verdict' | 'reasons'>;

/** The signature that is most like a piece, among those of its gait where there are any. */
export function nearestOf(
  model: GaitModel,
  { stride }: Piece,
  signatures: Piece[],
): { signature: Piece; similarity: number } | undefined {
  const alike = signatures.filter((signature) => signature.stride.gait === stride.gait);
  return (alike.length > 0 ? alike : signatures)
    .map((signature) => ({ signature, similarity: model.similarity(stride, signature.stride) }))
    .toSorted((a, b) => b.similarity - a.similarity)[0];
}

export const samePlacement = (model: GaitModel, a: Piece, b: Piece): boolean =>
  dot(model.placements(a.stride), model.placements(b.stride)) >= SAME_PLACEMENT;

export function scoreOf(model: GaitModel, piece: Piece, signatures: Piece[]): Score {
  const { seconds, stride, stairs } = piece;
  const nearest = nearestOf(model, piece, signatures);
  if (!nearest) return { similarity: 0, seconds, obstacle: 'not-enrolled' };
  const score = { similarity: nearest.similarity, seconds };
  if (nearest.signature.stride.gait !== stride.gait) return { ...score, obstacle: 'gait' };
  if (stairs) return { ...score, obstacle: 'stairs' };
  if (stride.regularity < STEADY) return { ...score, obstacle: 'unsteady' };

  const comparable = signatures.filter(
    (other) => other.stride.gait === stride.gait && !other.stairs && samePlacement(model, piece, other),
  );
  if (comparable.length === 0) return { ...score, obstacle: 'placement' };
  return comparable.some((other) => paceGap(other.stride, stride) <= FAIR_PACE_GAP)
    ? score
    : { ...score, obstacle: 'pace' };
}

export function pooled(scores: Weighed[]): Weighed {
  const seconds = sum(scores.map((score) => score.seconds));
  return { seconds, similarity: sum(scores.map((score) => score.similarity * score.seconds)) / seconds };
}

/** The log likelihood ratio in the owner's favour. It grows with time, but ever more slowly. */
export function evidenceOf({ similarity, seconds }: Weighed): number {
  const segments = (seconds * SECOND) / SEGMENT_MS;
  return (similarity * segments) / (1 + (segments - 1) * SHARED_ERROR);
}

/**
 * The evidence that holds credit back, and that which raises an alert. An owner's likelihood ratio falls under
 * 1/x at most once in x outings, which turns the tolerated rate into a threshold.
 */
export function thresholdsOf(falseAccusationRate: number): { doubt: number; accusation: number } {
  const accusation = Math.log(falseAccusationRate / OUTINGS_A_MONTH);
  return { doubt: accusation / 3, accusation };
}

const fraudScoreOf = (evidence: number) => 1 / (1 + Math.exp(evidence));

export function judge(scores: Score[], falseAccusationRate: number): Judgement {
  const { doubt } = thresholdsOf(falseAccusationRate);
  const judgement = (similarity: number | null, evidence: number, reason: string): Judgement => ({
    similarity,
    fraudScore: fraudScoreOf(evidence),
    threshold: fraudScoreOf(doubt),
    verdict: evidence >= GENUINE ? 'genuine' : evidence <= doubt ? 'impostor' : 'inconclusive',
    reasons: [reason],
  });
  if (scores.length === 0) return judgement(null, 0, TOO_LITTLE);

  const level = scores.filter(({ obstacle }) => obstacle !== 'stairs');
  const fair = level.filter(({ obstacle }) => !obstacle);
  const basis = [fair, level, scores].find(({ length }) => length > 0 && 3 * length >= level.length)!;
  const [[obstacle]] = [
    ...groupBy(basis, (score) => score.obstacle ?? (basis === fair ? undefined : 'unsteady')),
  ].toSorted(([, a], [, b]) => b.length - a.length);
  if (obstacle === 'not-enrolled') return judgement(null, 0, OBSTACLES[obstacle]);

  const { similarity, seconds } = pooled(basis);
  const evidence = obstacle === 'gait' ? 0 : evidenceOf({ similarity, seconds });
  const steps = `${Math.round(seconds)} s of steps`;
  if (evidence >= GENUINE) return judgement(similarity, evidence, `${steps} match the enrolled gait.`);
  if (obstacle) return judgement(similarity, 0, OBSTACLES[obstacle]);
  if (evidence > doubt)
    return judgement(
      similarity,
      evidence,
      `${steps} neither match the enrolled gait nor clearly differ from it.`,
    );
  return judgement(
    similarity,
    evidence,
    `${steps} differ from every enrolled gait, at a like pace and placement.`,
  );
}

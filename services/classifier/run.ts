import { verdictOf, type Model } from '../../lib/models/model.ts';
import { evidenceOf, hindsight, LATER_WINDOWS, nextBelief } from '../../lib/models/smoothing.ts';
import type { Features } from '../../schemas/records.ts';
import type { OpenBout } from './bout.ts';

/** A window that waits for later ones, with the label that it gets if none comes. */
export interface Waiting extends Pick<Features, 'start' | 'end' | 'missing' | 'waveform'> {
  evidence: number[];
  belief: number[];
  label: string;
  confidence: number;
  /** The stride, where the window before has timed it for both. */
  strideSeconds?: number;
}

/** Windows of one device that follow each other without a gap, all read by one model. */
export interface Run {
  model: string;
  /** The number, on the grid, of the window that would continue it. */
  next: number;
  /** The log's time at its last window. */
  heard: number;
  belief?: number[];
  waiting: Waiting[];
  /** The part of a step that is not counted yet. */
  stepCarry: number;
  bout?: OpenBout;
  /** What the model's `follow` keeps. */
  memory?: object;
}

/** Adds a window, and labels the waiting ones anew in its light. */
export function extend(
  run: Run,
  window: Features,
  probabilities: Float32Array,
  { profile, smoothing }: Model,
): void {
  const verdict = (chances: ArrayLike<number>) => verdictOf(profile, chances);
  const { start, end, missing, waveform } = window;
  const added: Waiting = {
    start,
    end,
    missing,
    waveform,
    evidence: [],
    belief: [],
    ...verdict(probabilities),
  };
  run.waiting.push(added);
  run.next++;
  if (!smoothing) return;

  added.evidence = evidenceOf(smoothing, probabilities);
  added.belief = run.belief = nextBelief(smoothing, run.belief, added.evidence);
  run.waiting.forEach((waiting, i) => {
    const later = run.waiting.slice(i + 1).map(({ evidence }) => evidence);
    Object.assign(waiting, verdict(hindsight(smoothing, waiting.belief, later)));
  });
}

/** Whether the first waiting window has all the later ones that it may use. */
export const isRipe = ({ waiting }: Run, { smoothing }: Model): boolean =>
  waiting.length > (smoothing ? LATER_WINDOWS : 0);

import { argmax } from '../../lib/learn/statistics/summary.ts';
import { verdictOf, type Model } from '../../lib/models/model.ts';
import {
  confidenceIn,
  evidenceOf,
  hindsight,
  LATER_WINDOWS,
  nextBelief,
} from '../../lib/models/smoothing.ts';
import type { Features } from '../../schemas/records.ts';
import type { OpenBout } from './bout.ts';

/** A window that waits for later ones, with the label that it gets if none comes. */
export interface Waiting extends Pick<Features, 'start' | 'end' | 'missing' | 'waveform'> {
  evidence: number[];
  /** From this window and all before it. */
  belief: number[];
  /** From the later ones too. */
  chances: number[];
  label: string;
  confidence: number;
  /** The stride of the window before, where that had the same label, and how many hops ago it was timed. */
  stride: { seconds: number; age: number } | undefined;
}

/** Windows of one device that follow each other without a gap, all read by one model. */
export interface Run {
  model: string;
  /** The number, on the grid, of the window that would continue it. */
  next: number;
  /** The log's time at its first window, and the one at which it closes unless another comes. */
  began: number;
  due: number;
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
  const { start, end, missing, waveform } = window;
  const { label, confidence } = verdictOf(profile, probabilities);
  const evidence = smoothing ? evidenceOf(smoothing, probabilities) : [];
  const belief = smoothing ? (run.belief = nextBelief(smoothing, run.belief, evidence)) : [];
  run.waiting.push({
    start,
    end,
    missing,
    waveform,
    evidence,
    belief,
    chances: belief,
    label,
    confidence,
    stride: undefined,
  });
  run.next++;
  if (!smoothing) return;

  const later = run.waiting.map((waiting) => waiting.evidence);
  for (const waiting of run.waiting) {
    later.shift();
    waiting.chances = hindsight(smoothing, waiting.belief, later);
    waiting.label = profile.labels[argmax(waiting.chances)];
  }
}

/** Takes the first waiting window out of the run. */
export function takeFirst({ waiting }: Run, { smoothing }: Model): Waiting {
  const first = waiting.shift()!;
  // A run that an earlier model left behind may have no chances.
  if (smoothing && first.chances.length > 0)
    first.confidence = confidenceIn(first.chances, smoothing.sharpness);
  return first;
}

/** Whether the first waiting window has all the later ones that it may use. */
export const isRipe = ({ waiting }: Run, { smoothing }: Model): boolean =>
  waiting.length > (smoothing ? LATER_WINDOWS : 0);

export const isOpen = ({ waiting, bout }: Run): boolean => waiting.length > 0 || bout !== undefined;

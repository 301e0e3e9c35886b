// Follows each device's steps: windows become segments, and segments the verdict on a stretch.
import { judge, scoreOf, type Judgement } from '../../../lib/gait/evidence.ts';
import type { Gait } from '../../../lib/gait/strides/fold.ts';
import { regroup } from '../../../lib/gait/strides/groups.ts';
import { gather, isSteady, segmentOf, type Segment } from '../../../lib/gait/strides/segments.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import type { Movement } from '../../../schemas/records.ts';
import { adapt } from './adaptation.ts';
import { conclusionOf, contrastOf, sendFinding, sendScore, type Conclusion } from './findings.ts';
import { hold } from './held.ts';
import type { Member, Stretch, Track } from './member.ts';
import { accuse, grounds, remember } from './suspicion.ts';

/** After this silence a device's last windows are scored; after a pause, its evidence starts afresh. */
const IDLE_MS = 12 * SECOND;
const PAUSE_MS = MINUTE;
const SEGMENTS_A_STRETCH = 8;
/** Level walking vouches for the stairs that follow it for this long. */
const MEMORY_MS = 5 * MINUTE;
/** A phone and a watch, each live and with backlogs. */
const MOST_TRACKS = 6;

const ENROLLING: Conclusion = {
  check: 'enrolment',
  verdict: 'inconclusive',
  fraudScore: 0,
  threshold: 1,
  evidence: { reasons: ['Steps that enrol a gait earn no credit.'], plots: [] },
};

export function follow(member: Member, window: Movement, gait: Gait): void {
  const track = trackFor(member, window);
  const segment = gather(track, window, gait);
  const brokenOff = segment && segment.end < window.end;
  if (brokenOff) take(member, track, segment);
  track.stretch ??= stretchFrom(Math.max(window.start, track.end));
  track.end = track.stretch.end = window.end;
  track.heard = member.context.now;
  if (segment && !brokenOff) take(member, track, segment);
  else if (track.end - track.stretch.start > MEMORY_MS) closeStretch(member, track);
  setTimer(member);
}

/** Scores what quiet devices left waiting, and ends the tracks of those that have paused. */
export function wakeTracks(member: Member): void {
  const { now } = member.context;
  closeTracks(member, ({ heard }) => heard + PAUSE_MS <= now);
  for (const track of member.tracks())
    if (isWaiting(track) && track.heard + IDLE_MS <= now) flush(member, track);
  setTimer(member);
}

export function closeTracks(member: Member, which: (track: Track) => boolean = () => true): void {
  const tracks = member.tracks();
  for (const track of tracks.filter(which)) {
    flush(member, track);
    closeStretch(member, track);
    tracks.splice(tracks.indexOf(track), 1);
  }
  setTimer(member);
}

const stretchFrom = (start: number): Stretch => ({
  start,
  end: start,
  reported: start,
  revision: 0,
  groups: [],
  scores: [],
});
const isWaiting = ({ pending, stretch }: Track) =>
  pending !== undefined || (stretch !== undefined && stretch.reported < stretch.end);

function setTimer(member: Member): void {
  const times = member.tracks().map((track) => track.heard + (isWaiting(track) ? IDLE_MS : PAUSE_MS));
  if (times.length > 0) member.context.state.wakeAt(member.tracksKey, Math.min(...times));
  else member.context.state.delete(member.tracksKey);
}

/** The track that a window continues, or a new one. A backlog has its own beside the live one. */
function trackFor(member: Member, { device, start, end }: Movement): Track {
  const known = member
    .tracks()
    .find((track) => track.device === device && track.end < end && start <= track.end + PAUSE_MS);
  if (known) return known;
  const full = member.tracks().length >= MOST_TRACKS;
  const [oldest] = member.tracks().toSorted((a, b) => a.heard - b.heard);
  closeTracks(member, (track) => (track.device === device && track.end < end) || (full && track === oldest));
  const track = { device, end: start, heard: member.context.now, recent: [] };
  member.tracks().push(track);
  return track;
}

function flush(member: Member, track: Track): void {
  const segment = segmentOf(track.pending);
  track.pending = undefined;
  if (segment) take(member, track, segment);
  else if (isWaiting(track)) report(member, track);
}

function take(member: Member, track: Track, segment: Segment): void {
  const { stride, start, end } = segment;
  if (track.gait !== stride.gait) changeGait(member, track, segment);
  const stretch = (track.stretch ??= { ...stretchFrom(start), end });
  const score = scoreOf(member.model, segment, member.references);
  stretch.scores.push(score);
  if (member.account?.open) {
    if (isSteady(segment)) member.edit().open!.pieces.push(segment);
  } else {
    stretch.groups = regroup(stretch.groups, segment, 3);
    const recent = [...track.recent, { ...score, end }].filter((earlier) => earlier.end > end - MEMORY_MS);
    const latest = (stairs: boolean) =>
      recent.filter(({ obstacle }) => (obstacle === 'stairs') === stairs).slice(-SEGMENTS_A_STRETCH);
    track.recent = [...latest(false), ...latest(true)];
    sendScore(member, { device: track.device, start, end }, judgementOf(member, track));
  }
  report(member, track);
  if (stretch.scores.length >= SEGMENTS_A_STRETCH) closeStretch(member, track);
}

/** A walk says nothing of who runs after it, so the stretch is cut where the new gait begins. */
function changeGait(member: Member, track: Track, { stride, start, end }: Segment): void {
  if (track.gait && track.stretch?.scores.length) {
    const cut = (track.stretch.end = Math.max(start, track.stretch.reported));
    closeStretch(member, track);
    track.stretch = { ...stretchFrom(cut), end };
  }
  Object.assign(track, { gait: stride.gait, recent: [], verdict: undefined });
}

const judgementOf = ({ policy }: Member, { recent }: Track): Judgement =>
  judge(recent, policy.falseAccusationRate);
const mainOf = ({ groups }: Stretch) => groups.find(({ stairs }) => !stairs) ?? groups.at(0);

function report(member: Member, track: Track): void {
  const stretch = track.stretch!;
  stretch.reported = stretch.end;
  const conclusion = member.account?.open ? ENROLLING : conclude(member, track, stretch);
  track.verdict = conclusion.verdict;
  sendFinding(member, { device: track.device, ...stretch }, ++stretch.revision, conclusion);
}

function conclude(member: Member, track: Track, stretch: Stretch): Conclusion {
  const conclusion = conclusionOf(judgementOf(member, track));
  if (conclusion.verdict !== 'doubtful') return conclusion;
  const found = grounds(member, stretch.scores);
  if (!found && track.verdict !== 'fraud') return conclusion;

  const main = mainOf(stretch);
  const contrast = main && contrastOf(member, main);
  const lasting = found?.length
    ? [`So did the ${found.length === 1 ? 'stretch' : `${found.length} stretches`} before it.`]
    : [];
  const reasons = [...conclusion.evidence.reasons, ...lasting, ...(contrast?.reasons ?? [])];
  const accusation: Conclusion = {
    ...conclusion,
    verdict: 'fraud',
    evidence: { reasons, plots: contrast?.plots ?? [] },
  };
  accuse(member, found ?? [], accusation);
  return accusation;
}

function closeStretch(member: Member, track: Track): void {
  const { device, stretch } = track;
  if (!stretch) return;
  if (stretch.reported < stretch.end) report(member, track);
  track.stretch = undefined;
  // Nothing is kept of the gait of somebody who has not enrolled.
  const { account } = member;
  if (!account || account.withdrawn || account.open) return;

  const place = { device, start: stretch.start, end: stretch.end };
  const main = mainOf(stretch);
  remember(member, place, track.verdict!, stretch.scores);
  if (track.verdict !== 'genuine') hold(member, place, main);
  else if (main) adapt(member, main);
}

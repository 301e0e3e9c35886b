import type { Batch } from './send.ts';

/** The spread of acceleration, in m/s², above which a phone is moving. A slow walk has several times this. */
const MOVING = 0.35;
/** Kept on either side of a movement, so that the windows at its ends are whole and a short halt is no gap. */
const MARGIN_MS = 5000;

function spreadOf({ channels }: Batch): number {
  const variances = ['ax', 'ay', 'az'].map((name) => {
    const values = channels[name] ?? [];
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    return values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length;
  });
  return Math.sqrt(variances[0] + variances[1] + variances[2]);
}

/** Gives, for each batch in turn, those that are now worth sending. */
export function movementFilter(): (batch: Batch) => Batch[] {
  let held: Batch[] = [];
  let movedAt = -Infinity;
  return (batch) => {
    if (spreadOf(batch) > MOVING) movedAt = batch.time.at(-1)!;
    held = [...held.filter(({ time }) => time.at(-1)! > batch.time[0] - MARGIN_MS), batch];
    return batch.time[0] < movedAt + MARGIN_MS ? held.splice(0) : [];
  };
}

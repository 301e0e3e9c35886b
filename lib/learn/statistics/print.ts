import type { Confusion } from './confusion.ts';
import type { Interval } from './intervals.ts';

export const percent = (share: number, digits = 2): string =>
  Number.isNaN(share) ? '–' : `${(100 * share).toFixed(digits)}%`;

export const percentRange = ([low, high]: Interval, digits = 2): string =>
  `${percent(low, digits)} to ${percent(high, digits)}`;

/** Columns for a terminal: the first to the left, the others to the right. */
export function textTable(rows: Array<Array<string | number>>): string {
  const widths = rows[0].map((_, c) =>
    rows.reduce((most, row) => Math.max(most, String(row[c] ?? '').length), 0),
  );
  const aligned = (cell: string | number, c: number) =>
    c === 0 ? String(cell).padEnd(widths[c]) : String(cell).padStart(widths[c]);
  return rows.map((row) => row.map(aligned).join('  ').trimEnd()).join('\n');
}

/** A label that is never the truth gets no row. */
export function printConfusion({ labels, counts }: Confusion): string {
  const rows = labels.flatMap((label, k) => (counts[k].some(Boolean) ? [[label, ...counts[k]]] : []));
  return textTable([['truth \\ called', ...labels], ...rows]);
}

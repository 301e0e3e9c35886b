import { Refusal } from '../../refusal.ts';

export interface Column {
  name: string;
  /** NaN where a cell is missing, or text. */
  values: number[];
  /** How many cells hold text, and the first of them. */
  texts: number;
  firstText?: { row: number; cell: string };
}

export interface Texts {
  name: string;
  /** Empty where missing. */
  cells: string[];
}

/** The rows of a file, or of all files of a folder, a column at a time. */
export interface Table {
  file: string;
  rows: number;
  /** A row's file and line, for a message. */
  place(row: number): string;
  /** The first row of each file. */
  parts: number[];
  /** The profile's channels in its order; where it names none, all columns but the label and the person. */
  columns: Column[];
  labels?: Texts;
  people?: Texts;
  /** Milliseconds, where there is a column of times that can be read. */
  times?: number[];
  /** A cell's value, however the file writes numbers. */
  number(this: void, cell: string): number;
}

export const quoted = (cell: string): string => `"${cell.slice(0, 40).replaceAll(/\p{C}/gu, '?')}"`;

export function refuseText(table: Table, { name, firstText }: Column): void {
  if (!firstText) return;
  throw new Refusal(
    `${table.place(firstText.row)}, column ${quoted(name)}: ${quoted(firstText.cell)} is not a number. ` +
      'Correct it, or write NA for a missing value.',
  );
}

export const rowOf = ({ columns }: Table, row: number): Float32Array =>
  Float32Array.from(columns, ({ values }) => values[row]);

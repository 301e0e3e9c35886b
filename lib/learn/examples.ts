import { argmax } from './statistics/summary.ts';

export type Row = Float32Array | Float64Array | number[];

/** What every learner is fitted to. Inputs have no missing values. */
export interface Examples {
  inputs: Row[];
  /** For each input, the index of its class, or the number to predict. */
  targets: number[];
  /** How many classes there are; 0 for a numeric target. */
  classes: number;
  /** Where known, who each input is of. Inner folds then keep a person's inputs together. */
  people?: string[];
}

/** The probability of each class, or the one predicted number. */
export type Predict = (input: Row) => Float64Array;

export const outputsOf = ({ classes }: Pick<Examples, 'classes'>): number => Math.max(1, classes);

/** 1 for a wrong class and 0 for the right one, or the squared error of a number. */
export const lossOf = (outputs: Float64Array, target: number): number =>
  outputs.length > 1 ? Number(argmax(outputs) !== target) : (outputs[0] - target) ** 2;

export function subset({ inputs, targets, classes, people }: Examples, rows: number[]): Examples {
  return {
    inputs: rows.map((row) => inputs[row]),
    targets: rows.map((row) => targets[row]),
    classes,
    people: people && rows.map((row) => people[row]),
  };
}

export const columnOf = (inputs: Row[], column: number): number[] => inputs.map((input) => input[column]);

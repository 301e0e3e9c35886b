import type { Row } from '../examples.ts';

export const LEAF = -1;

/** Nodes in depth-first order, so that a node's left child is the next one. */
export interface Tree {
  /** The input that each node tests, or LEAF. */
  columns: Int32Array;
  /** A value up to the threshold goes left. */
  thresholds: Float64Array;
  /** A node's right child, or where a leaf's outputs start. */
  links: Int32Array;
  outputs: Float64Array;
}

/** Adds the outputs of the input's leaf to the sums. */
export function addVote({ columns, thresholds, links, outputs }: Tree, input: Row, sums: Float64Array): void {
  let node = 0;
  while (columns[node] !== LEAF) {
    // Trees are grown on single precision, and a threshold may lie within its rounding.
    node = Math.fround(input[columns[node]]) <= thresholds[node] ? node + 1 : links[node];
  }
  for (let k = 0; k < sums.length; k++) sums[k] += outputs[links[node] + k];
}

/** The tree as indented rules. Without labels, its leaves are numbers. */
export function printTree(tree: Tree, names: string[], labels: string[]): string {
  const { columns, thresholds, links, outputs } = tree;
  function linesOf(node: number, indent: string): string[] {
    if (columns[node] === LEAF) {
      if (labels.length === 0) return [`${indent}→ ${short(outputs[links[node]])}`];
      const shares = outputs.subarray(links[node], links[node] + labels.length);
      const top = Math.max(...shares);
      return [`${indent}→ ${labels[shares.indexOf(top)]} (${Math.round(100 * top)}%)`];
    }
    const side = (sign: string, child: number) => [
      `${indent}${names[columns[node]]} ${sign} ${short(thresholds[node])}`,
      ...linesOf(child, `${indent}  `),
    ];
    return [...side('≤', node + 1), ...side('>', links[node])];
  }
  return linesOf(0, '').join('\n');
}

const short = (value: number) => Number(value.toPrecision(6));

import { z } from 'zod';

export const BAGS = 10;

const count = z.int().positive();
const amount = z.number().nonnegative();
const tree = { minLeaf: count.optional(), maxDepth: count.optional() };

const single = [
  z.strictObject({ kind: z.literal('tree'), ...tree, prune: amount.optional() }),
  z.strictObject({
    kind: z.enum(['forest', 'extra-trees']),
    ...tree,
    trees: count.max(5000).optional(),
    candidates: count.optional(),
    bootstrap: z.boolean().optional(),
    threads: count.max(64).optional(),
  }),
  z.strictObject({ kind: z.literal('lda'), shrinkage: amount.max(1).optional() }),
  z.strictObject({
    kind: z.literal('logistic'),
    penalty: amount.optional(),
    balanced: z.boolean().optional(),
  }),
  z.strictObject({ kind: z.literal('linear'), penalty: amount.optional() }),
  z.strictObject({ kind: z.literal('naive-bayes') }),
  z.strictObject({ kind: z.literal('linear-gaussian'), slack: amount.optional() }),
  z.strictObject({
    kind: z.literal('cnn'),
    filters: z.array(count.max(512)).min(1).optional(),
    kernel: count.max(100).optional(),
    hidden: z.array(count.max(2048)).optional(),
    steps: count.optional(),
    dropout: amount.lt(1).optional(),
  }),
] as const;

/** A way to learn, as a profile declares it. Ensembles hold other learners. */
export type Learner =
  | z.infer<(typeof single)[number]>
  | { kind: 'bag'; learner: Learner; count?: number; combine?: 'vote' | 'mean' | 'median' }
  | { kind: 'stack'; learners: Learner[]; top: Learner; bags?: number; folds?: number };

const inner = z.lazy((): z.ZodType<Learner> => learnerSchema);

export const learnerSchema: z.ZodType<Learner> = z.discriminatedUnion('kind', [
  ...single,
  z.strictObject({
    kind: z.literal('bag'),
    learner: inner,
    count: count.max(1000).optional(),
    combine: z.enum(['vote', 'mean', 'median']).optional(),
  }),
  z.strictObject({
    kind: z.literal('stack'),
    learners: z.array(inner).min(1),
    top: inner,
    bags: count.max(100).optional(),
    folds: count.min(2).optional(),
  }),
]);

/** The kinds of the learners that read the inputs, however deep in ensembles they are. */
export function kindsIn(learner: Learner): Array<Learner['kind']> {
  if (learner.kind === 'bag') return kindsIn(learner.learner);
  return learner.kind === 'stack' ? learner.learners.flatMap(kindsIn) : [learner.kind];
}

export function describeLearner(learner: Learner): string {
  if (learner.kind === 'bag') return `${learner.count ?? BAGS} bagged ${describeLearner(learner.learner)}`;
  if (learner.kind !== 'stack') return learner.kind;
  const members = learner.learners.map(describeLearner).join(' and ');
  return `${learner.bags ? `${learner.bags} bagged ` : ''}${members} under ${describeLearner(learner.top)}`;
}

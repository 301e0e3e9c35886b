import { encodeWeights, type Weights } from '../../learn/network/weights.ts';
import { range } from '../../learn/statistics/summary.ts';
import { makeFolder, writeModel } from '../../models/folder.ts';
import { MOTION } from '../../models/profile.ts';
import { progressOf } from '../../progress.ts';
import { Random } from '../../random.ts';
import { FOLDS } from '../../recordings/datasets/index.ts';
import type { Description } from '../model.ts';
import { weightsOf } from '../population.ts';
import { readerOf } from '../print.ts';
import { readCorpus, type Walk } from './corpus.ts';
import { fitFusion, pairsOf, type Pair } from './fusion.ts';
import { ARCHITECTURE, fitNetwork, type Recipe } from './network.ts';
import { prototypesOf } from './prototypes.ts';

async function fitWeights(walks: Walk[], recipe: Recipe, job: string): Promise<Weights> {
  const progress = progressOf(job);
  const network = await fitNetwork(walks, recipe, (done) => progress(done / recipe.steps));
  return { ...network, ...weightsOf(prototypesOf(walks)) };
}

/** For each fold, weights that never saw its people, and what they make of those people. */
export async function crossValidate(
  walks: Walk[],
  recipe: Recipe,
): Promise<Array<{ weights: Weights; pairs: Pair[] }>> {
  const folds = [];
  for (const fold of range(FOLDS)) {
    const others = walks.filter((walk) => walk.fold !== fold);
    const weights = await fitWeights(others, recipe, `Training without fold ${fold + 1} of ${FOLDS}`);
    const own = walks.filter((walk) => walk.fold === fold);
    folds.push({ weights, pairs: pairsOf(own, readerOf(ARCHITECTURE, weights), new Random(recipe.seed)) });
  }
  return folds;
}

export const describe = (pairs: Pair[]): Omit<Description, 'id'> => ({
  architecture: ARCHITECTURE,
  fusions: [fitFusion(pairs, false), fitFusion(pairs, true)],
});

/** Trains on everybody but the test people, writes the model, and gives its id. */
export async function trainGait(data: string, out: string, recipe: Recipe): Promise<string> {
  await makeFolder(out);
  const walks = readCorpus(data);
  const pairs = (await crossValidate(walks, recipe)).flatMap((fold) => fold.pairs);
  const weights = await fitWeights(walks, recipe, 'Training on all');
  const profile = { name: 'gait', ...MOTION, labels: [], exercise: [], stepping: [] };
  return writeModel(out, { kind: 'gait', profile, recipe, ...describe(pairs) }, encodeWeights(weights));
}

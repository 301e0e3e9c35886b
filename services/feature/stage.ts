import { modelOf, type Models } from '../../lib/models/model.ts';
import type { Stage } from '../../lib/runtime/stage.ts';

/** Adds to each window what its profile's model reads. */
export function featureStage(models: Models): Stage {
  return {
    name: 'feature',
    input: 'windows',
    outputs: ['features'],
    next: 'features',
    on: {
      Window(window, context) {
        const model = modelOf(models, window.profile);
        context.send('features', {
          ...window,
          type: 'Features',
          model: model.id,
          input: model.features(window),
        });
      },
    },
  };
}

import * as tf from '@tensorflow/tfjs-core';
import { valuesOf } from './values.ts';

type Shape4 = [number, number, number, number];
type Attributes = { strides: number | [number, number]; pad: 'same' | 'valid' };

/**
 * The wasm back end has no gradient for a convolution's filter, and a slow one for its input. For
 * convolutions of height one, both are a matrix product with the input's patches laid out as rows.
 */
export function registerConvolutionGradients(): void {
  tf.registerKernel({
    kernelName: tf.Conv2DBackpropFilter,
    backendName: 'wasm',
    kernelFunc({ inputs, attrs }) {
      const { x, dy } = inputs as { x: tf.Tensor4D; dy: tf.Tensor4D };
      const { filterShape, ...attributes } = attrs as unknown as Attributes & { filterShape: Shape4 };
      const { patches, width, forEach } = patchesOf(x.shape, filterShape, attributes);
      const source = x.dataSync();
      const columns = new Float32Array(width * patches);
      forEach((patch, at, from, to) => {
        for (let i = from; i < to; i++) columns[i * patches + patch] = source[at + i];
      });
      const gradient = valuesOf(() =>
        tf.matMul(tf.tensor2d(columns, [width, patches]), tf.reshape(dy, [patches, -1])),
      );
      return tf.tensor(gradient, filterShape);
    },
  });

  tf.unregisterKernel(tf.Conv2DBackpropInput, 'wasm');
  tf.registerKernel({
    kernelName: tf.Conv2DBackpropInput,
    backendName: 'wasm',
    kernelFunc({ inputs, attrs }) {
      const { dy, filter } = inputs as { dy: tf.Tensor4D; filter: tf.Tensor4D };
      const { inputShape, ...attributes } = attrs as unknown as Attributes & { inputShape: Shape4 };
      const { patches, width, forEach } = patchesOf(inputShape, filter.shape, attributes);
      const rows = valuesOf(() =>
        tf.matMul(tf.reshape(dy, [patches, -1]), tf.transpose(tf.reshape(filter, [width, -1]))),
      );
      const gradient = new Float32Array(tf.util.sizeFromShape(inputShape));
      forEach((patch, at, from, to) => {
        for (let i = from; i < to; i++) gradient[at + i] += rows[patch * width + i];
      });
      return tf.tensor(gradient, inputShape);
    },
  });
}

/** A patch starts at `at` in the input; of its `width` values, those from `from` to `to` are not padding. */
function patchesOf(input: Shape4, filter: Shape4, { strides, pad }: Attributes) {
  const info = tf.backend_util.computeConv2DInfo(input, filter, strides, 1, pad);
  const { batchSize, inWidth, outWidth, inChannels, filterWidth, strideWidth, padInfo } = info;
  return {
    patches: batchSize * outWidth,
    width: filterWidth * inChannels,
    forEach: (visit: (patch: number, at: number, from: number, to: number) => void) => {
      for (let patch = 0; patch < batchSize * outWidth; patch++) {
        const row = (patch % outWidth) * strideWidth - padInfo.left;
        const at = (Math.floor(patch / outWidth) * inWidth + row) * inChannels;
        visit(patch, at, Math.max(0, -row) * inChannels, Math.min(filterWidth, inWidth - row) * inChannels);
      }
    },
  };
}

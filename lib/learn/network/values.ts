import * as tf from '@tensorflow/tfjs-core';

/**
 * Computes a tensor, reads it and frees all that was made on the way. The values are read outside
 * `tf.tidy`, which would look at every element of an array that it is handed back.
 */
export function valuesOf(compute: () => tf.Tensor): Float32Array {
  const tensor = tf.tidy(compute);
  const values = tensor.dataSync<'float32'>();
  tensor.dispose();
  return values;
}

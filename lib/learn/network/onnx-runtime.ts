// The package's public class only wraps this binding in promises, and a stage cannot wait.
// Its version is pinned for that, and because those from 1.29 on report their use to their maker.
import { createRequire } from 'node:module';
import { inputSize } from './architecture.ts';
import { BATCH, type Compile } from './network.ts';
import { INPUT, onnxOf, OUTPUT } from './onnx.ts';

interface Tensor {
  data: Float32Array;
}

interface Session {
  loadModel(bytes: ArrayBufferLike, offset: number, length: number, options: object): void;
  run(inputs: Record<string, Tensor>, wanted: Record<string, null>, options: object): Record<string, Tensor>;
}

// Required, not imported: the optional package need not be there when this is compiled.
const require = createRequire(import.meta.url);
const runtime: {
  Tensor: new (values: Float32Array, shape: number[]) => Tensor;
} = require('onnxruntime-node');
const native: {
  binding: { InferenceSession: new () => Session };
  initOrt(): void;
} = require('onnxruntime-node/dist/binding.js');
native.initOrt();

export const compile: Compile = (architecture, weights) => {
  const session = new native.binding.InferenceSession();
  const model = onnxOf(architecture, weights);
  session.loadModel(model.buffer, model.byteOffset, model.length, { intraOpNumThreads: 1 });
  const size = inputSize(architecture);
  const rows = new Float32Array(BATCH * size);
  return (batch) => {
    batch.forEach((input, i) => rows.set(input, i * size));
    const tensor = new runtime.Tensor(rows.subarray(0, batch.length * size), [batch.length, size]);
    return session.run({ [INPUT]: tensor }, { [OUTPUT]: null }, {})[OUTPUT].data;
  };
};

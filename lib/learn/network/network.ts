import { inputSize, type Architecture } from './architecture.ts';
import type { Weights } from './weights.ts';

/** The fastest first. All give the same outputs, but for rounding; only TensorFlow.js's two can train. */
export const BACKENDS = ['onnxruntime', 'tfjs-node', 'wasm'] as const;
export type Backend = (typeof BACKENDS)[number];

/** The raw outputs for each input: logits, or an embedding. */
export type Network = (inputs: Float32Array[]) => Float32Array[];

/** Puts a network on a back end. What it gives takes a batch, and answers with one row after the other. */
export type Compile = (
  architecture: Architecture,
  weights: Weights,
) => (batch: Float32Array[]) => Float32Array;

/** A larger batch is no faster, and needs more memory. */
export const BATCH = 256;

let chosen: Promise<{ backend: Backend; compile: Compile }> | undefined;

async function start(backend: Backend) {
  if (backend === 'onnxruntime') return { backend, compile: (await import('./onnx-runtime.ts')).compile };
  await (await import('./tensorflow.ts')).useTensorFlow(backend);
  return { backend, compile: (await import('./forward.ts')).compile };
}

const fastest = () =>
  start('onnxruntime')
    .catch(() => start('tfjs-node'))
    .catch(() => start('wasm'));

/** Loads the fastest back end that loads here, once for the process, and tells which. */
export const loadBackend = async (): Promise<Backend> => (await (chosen ??= fastest())).backend;

/** Chooses the back end of the networks that are loaded from now on, and throws where it does not load. */
export async function useBackend(backend: Backend): Promise<Backend> {
  chosen = Promise.resolve(await start(backend));
  return backend;
}

export async function loadNetwork(architecture: Architecture, weights: Weights): Promise<Network> {
  const run = (await (chosen ??= fastest())).compile(architecture, weights);
  const [size, { outputs }] = [inputSize(architecture), architecture];
  return (inputs) => {
    if (inputs.some(({ length }) => length !== size))
      throw new Error(`The network reads ${size} values an input`);
    const results: Float32Array[] = [];
    for (let first = 0; first < inputs.length; first += BATCH) {
      const rows = run(inputs.slice(first, first + BATCH));
      for (let at = 0; at < rows.length; at += outputs) results.push(rows.subarray(at, at + outputs));
    }
    return results;
  };
}

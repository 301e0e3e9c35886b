import * as tf from '@tensorflow/tfjs-core';
import { createRequire } from 'node:module';
import util from 'node:util';
import { registerConvolutionGradients } from './wasm-gradients.ts';

// Required, not imported: the optional package need not be there when this is compiled.
const require = createRequire(import.meta.url);

const CRASHES = ['uncaughtException', 'unhandledRejection'];

let loading: Promise<void> | undefined;

/** Loads tfjs-node where it loads and wasm otherwise, once for the process. */
export function loadTensorFlow(): Promise<void> {
  return (loading ??= useTensorFlow('tfjs-node').catch(() => useTensorFlow('wasm')));
}

/** Switches to one back end, and throws where it does not load. */
export async function useTensorFlow(backend: 'tfjs-node' | 'wasm'): Promise<void> {
  if (backend === 'tfjs-node') {
    // The networks are too small to gain from threads, and one thread always adds up in the same order.
    process.env.TF_NUM_INTRAOP_THREADS ??= '1';
    process.env.TF_NUM_INTEROP_THREADS ??= '1';
    process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
    // tfjs-node calls these two, which newer Node has dropped.
    Object.assign(util, {
      isArray: Array.isArray,
      isNullOrUndefined: (value: unknown) => value === null || value === undefined,
    });
    require('@tensorflow/tfjs-node');
  } else if (!tf.findBackendFactory('wasm')) {
    require('@tensorflow/tfjs-backend-wasm');
    registerConvolutionGradients();
  }
  const emitter: NodeJS.EventEmitter = process;
  const before = CRASHES.map((event) => emitter.listeners(event));
  const started = await tf.setBackend(backend === 'wasm' ? 'wasm' : 'tensorflow');
  // The wasm module adds handlers that throw every crash again, under a page of its own minified source.
  CRASHES.forEach((event, i) => {
    for (const listener of emitter.listeners(event)) {
      if (!before[i].includes(listener)) emitter.off(event, listener as () => void);
    }
  });
  if (!started) throw new Error(`TensorFlow.js could not start its ${backend} back end`);
  loading = Promise.resolve();
}

/** tfjs-core defines no gradients by itself: they come with tfjs-layers, which only training has to load. */
export function loadGradients(): void {
  require('@tensorflow/tfjs-layers');
}

import protobuf from 'protobufjs';
import { inputSize, type Architecture } from './architecture.ts';
import type { Weight, Weights } from './weights.ts';

export const [INPUT, OUTPUT] = ['input', 'output'];

/** The fields of the ONNX format that these networks need. */
const Model = protobuf
  .parse(
    `syntax = "proto2";
    message Model { optional int64 version = 1; optional Graph graph = 7; repeated Operators operators = 8; }
    message Operators { optional int64 version = 2; }
    message Graph { repeated Node nodes = 1; repeated Tensor constants = 5; repeated End inputs = 11; repeated End outputs = 12; }
    message Node { repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4; repeated Attribute attributes = 5; }
    message Attribute { optional string name = 1; optional int64 int = 3; repeated int64 ints = 8; optional int32 type = 20; }
    message Tensor { repeated int64 shape = 1; optional int32 type = 2; repeated int64 ints = 7; optional string name = 8; optional bytes bytes = 9; }
    message End { optional string name = 1; optional Type type = 2; }
    message Type { optional TensorType tensor = 1; }
    message TensorType { optional int32 type = 1; optional Shape shape = 2; }
    message Shape { repeated Side sides = 1; }
    message Side { optional int64 length = 1; }`,
  )
  .root.lookupType('Model');
const TENSOR = { floats: 1, ints: 7 };
const ATTRIBUTE = { int: 2, ints: 7 };

/** The name of an earlier node's result, or a constant. */
type Operand = string | number[] | Weight;

/** The network that `forward` computes, as an ONNX file. */
export function onnxOf(architecture: Architecture, weights: Weights): Uint8Array {
  const { rows, channels, extras, convolutions, hidden, outputs } = architecture;
  const nodes: Array<{ operator: string; inputs: string[]; outputs: string[]; attributes: object[] }> = [];
  const constants: object[] = [];

  function nameOf(operand: Operand): string {
    if (typeof operand === 'string') return operand;
    const name = `constant${constants.length}`;
    constants.push(
      Array.isArray(operand)
        ? { name, type: TENSOR.ints, shape: [operand.length], ints: operand }
        : { name, type: TENSOR.floats, shape: operand.shape, bytes: Buffer.copyBytesFrom(operand.values) },
    );
    return name;
  }

  function node(
    operator: string,
    operands: Operand[],
    settings: Record<string, number | number[]> = {},
  ): string {
    const attributes = Object.entries(settings).map(([name, value]) =>
      Array.isArray(value)
        ? { name, type: ATTRIBUTE.ints, ints: value }
        : { name, type: ATTRIBUTE.int, int: value },
    );
    const result = `node${nodes.length}`;
    nodes.push({ operator, inputs: operands.map(nameOf), outputs: [result], attributes });
    return result;
  }

  const columns = (from: number, count: number) => node('Slice', [INPUT, [from], [from + count], [1]]);
  const parts: string[] = [];
  if (convolutions.length > 0) {
    // In two dimensions with the channels first, for which ONNX Runtime has its fastest kernels.
    const table = node('Reshape', [columns(0, rows * channels), [-1, 1, rows, channels]]);
    let maps = node('Transpose', [table], { perm: [0, 3, 1, 2] });
    let length = rows;
    convolutions.forEach(({ kernel, stride }, i) => {
      const padding = Math.max(0, (Math.ceil(length / stride) - 1) * stride + kernel - length);
      const pads = [0, Math.floor(padding / 2), 0, Math.ceil(padding / 2)];
      const filters = node('Transpose', [weights[`conv${i}.kernel`]], { perm: [3, 2, 0, 1] });
      maps = node('Relu', [
        node('Conv', [maps, filters, weights[`conv${i}.bias`]], { strides: [1, stride], pads }),
      ]);
      length = Math.ceil(length / stride);
    });
    for (const pool of ['GlobalAveragePool', 'GlobalMaxPool'])
      parts.push(node('Flatten', [node(pool, [maps])]));
  }
  if (extras > 0) parts.push(columns(rows * channels, extras));

  const dense = (name: string, values: string) =>
    node('Gemm', [values, weights[`${name}.kernel`], weights[`${name}.bias`]]);
  let values = node('Concat', parts, { axis: 1 });
  hidden.forEach((_, i) => (values = node('Relu', [dense(`dense${i}`, values)])));
  dense('output', values);
  nodes.at(-1)!.outputs = [OUTPUT];

  const batchOf = (name: string, length: number) => ({
    name,
    type: { tensor: { type: TENSOR.floats, shape: { sides: [{}, { length }] } } },
  });
  const ends = { inputs: [batchOf(INPUT, inputSize(architecture))], outputs: [batchOf(OUTPUT, outputs)] };
  return Model.encode({
    version: 8,
    operators: [{ version: 17 }],
    graph: { nodes, constants, ...ends },
  }).finish();
}

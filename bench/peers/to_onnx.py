"""Writes the network of a model folder as model.onnx, and prints its CPU-seconds a window on ONNX Runtime."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

folder = Path(sys.argv[1])
manifest = json.loads((folder / "model.json").read_text())
design = manifest["architecture"]
stored = (folder / manifest["weights"]).read_bytes()
start = 8 + int.from_bytes(stored[:8], "little")
weights = {
    name: np.frombuffer(stored[start:][slice(*entry["data_offsets"])], np.float32).reshape(entry["shape"])
    for name, entry in json.loads(stored[8:start]).items()
}
nodes, constants = [], []


def node(operator, *inputs, **attributes):
    """Inputs are the names of earlier nodes, or constants."""
    names = []
    for value in inputs:
        if not isinstance(value, str):
            constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(constants)}"))
        names.append(value if isinstance(value, str) else constants[-1].name)
    nodes.append(helper.make_node(operator, names, [f"node{len(nodes)}"], **attributes))
    return nodes[-1].output[0]


rows, channels = design["rows"], design["channels"]
size = rows * channels + design["extras"]
maps = node("Reshape", node("Slice", "input", [0], [rows * channels], [1]), [-1, 1, rows, channels])
# In two dimensions, for which ONNX Runtime has its fastest kernels.
maps = node("Transpose", maps, perm=[0, 3, 1, 2])
for i, layer in enumerate(design["convolutions"]):
    stride, kernel = layer["stride"], weights[f"conv{i}.kernel"].transpose(3, 2, 0, 1)
    padding = max(0, (-(-rows // stride) - 1) * stride + layer["kernel"] - rows)
    pads = [0, padding // 2, 0, padding - padding // 2]
    maps = node("Relu", node("Conv", maps, kernel, weights[f"conv{i}.bias"], strides=[1, stride], pads=pads))
    rows = -(-rows // stride)
pooled = [node("Flatten", node(pool, maps)) for pool in ["GlobalAveragePool", "GlobalMaxPool"]]
values = node("Concat", *pooled, node("Slice", "input", [size - design["extras"]], [size], [1]), axis=1)
for i in range(len(design["hidden"])):
    values = node("Relu", node("Gemm", values, weights[f"dense{i}.kernel"], weights[f"dense{i}.bias"]))
values = node("Gemm", values, weights["output.kernel"], weights["output.bias"])

ends = [("input", size), (values, design["outputs"])]
source, result = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, n]) for name, n in ends)
graph = helper.make_graph(nodes, "activity", [source], [result], constants)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / "model.onnx")

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(folder / "model.onnx", options)
batch = {"input": np.random.default_rng(1).normal(size=(256, size)).astype(np.float32)}
session.run(None, batch)
began = time.process_time()
for _ in range(100):
    session.run(None, batch)
print((time.process_time() - began) / (100 * 256))

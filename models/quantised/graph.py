"""Builds an ONNX graph from numpy weights. A value is the name of the node that gives it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from cellsight.tables.sessions import open_session

Value = str
Function = Callable[..., list[np.ndarray]]

_BLOCK = 128  # weights that share a scale
_OWN_OPERATORS = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        versions = [helper.make_opsetid("", 23), helper.make_opsetid(_OWN_OPERATORS, 1)]
        self._model = helper.make_model(
            helper.make_graph([], "cellsight", [], []), opset_imports=versions, ir_version=11
        )
        self._graph = self._model.graph

    def input(self, kind: int = TensorProto.FLOAT) -> Value:
        self._graph.input.append(helper.make_tensor_value_info(f"input{len(self._graph.input)}", kind, None))
        return self._graph.input[-1].name

    def indices(self) -> Value:
        return self.input(TensorProto.INT64)

    def _constant(self, array: np.ndarray) -> Value:
        self._graph.initializer.append(numpy_helper.from_array(array, f"constant{len(self._graph.initializer)}"))
        return self._graph.initializer[-1].name

    def __call__(self, operator: str, *operands: Value | np.ndarray, **attributes: Any) -> Value:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self._graph.node.append(helper.make_node(operator, inputs, [f"node{len(self._graph.node)}"], **attributes))
        return self._graph.node[-1].output[0]

    def linear(self, x: Value, weight: np.ndarray) -> Value:
        """Each token is scaled to 8 bits by itself, block by block, so no other token or outlier blurs it."""
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scales = np.abs(blocks).max(axis=2, keepdims=True, initial=1e-12) / 127
        levels = blocks / scales
        levels += 128.5
        settings = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        return self("MatMulNBits", x, levels.astype(np.uint8), scales.ravel(), domain=_OWN_OPERATORS, **settings)

    def attend(self, queries: Value, keys: Value, values: Value, *bias: Value, heads: int, scale: float) -> Value:
        return self("Attention", queries, keys, values, *bias, q_num_heads=heads, kv_num_heads=heads, scale=scale)

    def compile(self, outputs: Sequence[Value]) -> Function:
        """A function of the inputs, in the order in which they were made. Threads may share it."""
        self._graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs)
        names = [given.name for given in self._graph.input]
        session = open_session(self._model.SerializeToString())
        return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))

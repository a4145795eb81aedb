"""Builds an ONNX graph from numpy weights. A value is the name of the node that gives it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from cellsight.tables.sessions import open_session

Value = str
Function = Callable[..., list[np.ndarray]]

_STEP = np.array(1 / 127, np.float32)
_MIDDLE = np.array(128, np.uint8)
_TINY = np.array(1e-9, np.float32)
_OWN_OPERATORS = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        versions = [helper.make_opsetid("", 23), helper.make_opsetid(_OWN_OPERATORS, 1)]
        self._model = helper.make_model(
            helper.make_graph([], "cellsight", [], []), opset_imports=versions, ir_version=11
        )
        self._graph = self._model.graph
        self._scaled: dict[Value, tuple[Value, Value]] = {}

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

    def _levels(self, x: Value) -> tuple[Value, Value]:
        """Each token is scaled to 8 bits by itself, so that no other token's outlier blurs it."""
        if x not in self._scaled:
            peaks = self("Add", self("ReduceMax", self("Abs", x), np.array([-1])), _TINY)
            self._scaled[x] = self("QuantizeLinear", self("Div", x, peaks), _STEP, _MIDDLE), peaks
        return self._scaled[x]

    def linear(self, x: Value, weight: np.ndarray) -> Value:
        levels, peaks = self._levels(x)
        steps = (np.abs(weight).max(axis=1) + _TINY) * _STEP
        rounded = np.rint(weight / steps[:, None]).astype(np.int8).T
        return self("Mul", self.product(levels, rounded, steps, signed=_signed_products_fit()), peaks)

    def product(self, levels: Value, weight: np.ndarray, steps: np.ndarray, signed: bool) -> Value:
        stored, zero = (weight, np.array(0, np.int8)) if signed else (weight.view(np.uint8) + _MIDDLE, _MIDDLE)
        return self("MatMulIntegerToFloat", levels, stored, _STEP, steps, _MIDDLE, zero, domain=_OWN_OPERATORS)

    def attend(self, queries: Value, keys: Value, values: Value, *bias: Value, heads: int, scale: float) -> Value:
        return self("Attention", queries, keys, values, *bias, q_num_heads=heads, kv_num_heads=heads, scale=scale)

    def compile(self, outputs: Sequence[Value]) -> Function:
        """A function of the inputs, in the order in which they were made. Threads may share it."""
        self._graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs)
        names = [given.name for given in self._graph.input]
        session = open_session(self._model.SerializeToString())
        return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))


@cache
def _signed_products_fit() -> bool:
    """Signed weights are twice as fast, but a processor without VNNI adds their products in 16 bits and overflows."""
    graph, size = Graph(), 64
    largest = np.full((size, size), 127, np.int8)
    multiply = graph.compile([graph.product(graph.input(TensorProto.UINT8), largest, _STEP, signed=True)])
    return bool(np.allclose(multiply(np.full((size, size), 255, np.uint8))[0], size))

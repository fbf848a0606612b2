"""DINOv2-small's transformer blocks as an ONNX graph, built from the published weights.

The architecture is ViT-S/14 (Dosovitskiy et al. 2021, Eq. 2-3) with LayerScale (Oquab et al. 2024).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ..arrays import Floats

_HEADS = 6
_EPSILON = 1e-6
_RUNTIME_OPERATORS = "com.microsoft"
# Seven bits: x86 processors without VNNI add two 8-bit products in 16 bits, which eight overflow.
_LARGEST_WEIGHT = 63

_Linear = tuple[Floats, Floats]
"""A matrix, shape (outputs, inputs), and a bias."""


def transformer_graph(
    weights: Mapping[str, Floats], layers: Sequence[int], *, quantized: bool
) -> bytes:
    """Return a serialised ONNX model of the blocks up to the last of `layers`.

    Parameters
    ----------
    weights
        The arrays of ``model.safetensors``, by name.
    layers
        The blocks whose output is wanted, counted from 1, in rising order.
    quantized
        Whether the linear layers multiply 8-bit integers, and not floats.

    Returns
    -------
    bytes
        Its input ``tokens`` and each output are float32, shape (1, tokens, 384). There is an
        output for each of `layers`, which has passed through the model's final LayerNorm.
    """
    graph, tokens, outputs = _Graph(quantized), "tokens", []
    final_norm = weights["layernorm.weight"], weights["layernorm.bias"]
    for layer in range(1, max(layers) + 1):
        prefix = f"encoder.layer.{layer - 1}."
        block = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
        tokens = _add_block(graph, tokens, block)
        if layer in layers:
            outputs.append(graph.add("LayerNormalization", tokens, *final_norm, epsilon=_EPSILON))
    return graph.serialised("tokens", outputs, width=len(final_norm[0]))


class _Graph:
    """An ONNX graph under construction. A tensor is known by its name."""

    def __init__(self, quantized: bool) -> None:
        self._quantized = quantized
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, tokens: str, layer: _Linear) -> str:
        matrix, bias = layer
        if not self._quantized:
            return self.add("Add", self.add("MatMul", tokens, matrix.T), bias)
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        integers = np.rint(matrix.T / steps).astype(np.int8)
        return self.add(
            "DynamicQuantizeMatMul", tokens, integers, steps, "", bias, domain=_RUNTIME_OPERATORS
        )

    def serialised(self, source: str, outputs: Sequence[str], width: int) -> bytes:
        first, *others = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "count", width])
            for name in (source, *outputs)
        )
        graph = helper.make_graph(self._nodes, "dinov2", [first], others, self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=versions)
        return bytes(model.SerializeToString())

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name


def _add_block(graph: _Graph, tokens: str, block: Mapping[str, Floats]) -> str:
    """Add attention and then the MLP, each on normalised tokens and added to its input.

    LayerNorm's gain and LayerScale are folded into the neighbouring matrices. That saves work, and
    leaves the tokens with channels of similar size, which suits their one quantisation step.
    """

    def normalised(tokens: str) -> str:
        gain = np.ones_like(block["norm1.weight"])
        return graph.add("LayerNormalization", tokens, gain, epsilon=_EPSILON)

    def after_norm(name: str, norm: str) -> _Linear:
        matrix, bias = block[f"{name}.weight"], block[f"{name}.bias"]
        return matrix * block[f"{norm}.weight"], bias + matrix @ block[f"{norm}.bias"]

    def before_scale(name: str, layer_scale: str) -> _Linear:
        scale = block[f"{layer_scale}.lambda1"]
        return block[f"{name}.weight"] * scale[:, None], block[f"{name}.bias"] * scale

    inputs = normalised(tokens)
    projections = [
        graph.linear(inputs, after_norm(f"attention.attention.{name}", "norm1"))
        for name in ("query", "key", "value")
    ]
    attended = graph.add(
        "MultiHeadAttention", *projections, num_heads=_HEADS, domain=_RUNTIME_OPERATORS
    )
    change = graph.linear(attended, before_scale("attention.output.dense", "layer_scale1"))
    tokens = graph.add("Add", tokens, change)
    hidden = graph.add("Gelu", graph.linear(normalised(tokens), after_norm("mlp.fc1", "norm2")))
    return graph.add("Add", tokens, graph.linear(hidden, before_scale("mlp.fc2", "layer_scale2")))

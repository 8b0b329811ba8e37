"""Write the first layers of a BERT or RoBERTa model as an ONNX graph with 8-bit weights.

A ready-made export would run all layers and hide the attention, which says much about syntax.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from expansion.errors import InputError

Weights = Callable[[str], NDArray[np.float32]]
"""Finds a tensor by the end of its name."""

# Whether positions are counted from after the padding token's number.
FAMILIES = {"bert": False, "roberta": True, "xlm-roberta": True, "camembert": True}
_WEIGHT_STEPS = 63  # with more, AVX2's sums of byte products overflow
_RUNTIME = "com.microsoft"
_SIZES = ("hidden_size", "num_attention_heads", "num_hidden_layers", "max_position_embeddings")
_ONLY = {"hidden_act": "gelu", "position_embedding_type": "absolute"}
# Those of Hugging Face's Transformers, which older models rely on.
_USUAL = _ONLY | {"layer_norm_eps": 1e-12, "max_position_embeddings": 512}


def read_config(path: Path) -> dict[str, Any]:
    """Read and check a config.json. An error's message goes on from the encoder's name."""
    try:
        config: dict[str, Any] = _USUAL | json.loads(path.read_bytes())
    except (TypeError, ValueError):
        raise InputError(f"its {path.name} cannot be read as a JSON object") from None
    if "model_type" not in config:
        raise InputError(f"its {path.name} lacks model_type, one of {', '.join(FAMILIES)}")
    if (kind := str(config["model_type"])) not in FAMILIES:
        raise InputError(f"it is a {kind}, and must be of the kind {', '.join(FAMILIES)}")
    if config.get("pad_token_id") is None:
        config["pad_token_id"] = 0 if kind == "bert" else 1
    for key in (*_SIZES, "pad_token_id", "layer_norm_eps"):
        if key not in config:
            raise InputError(f"its {path.name} lacks {key}")
        if type(config[key]) is not (float if key == "layer_norm_eps" else int):
            raise InputError(f"its {key} is {config[key]!r}, and must be a number")
    for key, only in _ONLY.items():
        if config[key] != only:
            raise InputError(f"its {key} is {config[key]!r}, and must be {only}")
    return config


def onnx_model(config: Mapping[str, Any], weights: Weights, layers: int) -> bytes:
    """Build the graph from `pieces` (batch, length), unpadded, to their vectors and attention.

    The vectors are the mean of the last two layers, each before its norm's scale and shift.
    """
    graph = _Graph(config, weights)
    skipped = config["pad_token_id"] + 1 if FAMILIES[config["model_type"]] else 0
    words = graph.add("Gather", weights("word_embeddings.weight").astype(np.float16), "pieces")
    by_place = weights("position_embeddings.weight")[skipped:]
    places = graph.add("Gather", by_place + weights("token_type_embeddings.weight")[0], "positions")
    state = graph.add("Add", graph.add("Cast", words, to=TensorProto.FLOAT), places)
    state = graph.norm(state, "embeddings")
    plain, attention = [], []
    for layer in range(layers):
        state, weights_paid = graph.layer(state, f"layer.{layer}.")
        norm = f"layer.{layer}.output.LayerNorm"
        unshifted = graph.add("Sub", state, weights(f"{norm}.bias"))
        plain.append(graph.add("Div", unshifted, weights(f"{norm}.weight")))
        attention.append(weights_paid)
    outputs = graph.add("Mean", *plain[-2:]), graph.add("Concat", *attention, axis=1)
    value = helper.make_tensor_value_info
    whole = helper.make_graph(
        graph.nodes,
        "encoder",
        [
            value("pieces", TensorProto.INT64, ["batch", "length"]),
            value("positions", TensorProto.INT64, ["length"]),
        ],
        [value(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    model = helper.make_model(whole, opset_imports=operators, ir_version=9)
    return bytes(model.SerializeToString())


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        self.config, self.weights = config, weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and return its name. An input is another node's name, or a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                name = f"constant{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(np.asarray(value), name))
            names.append(value if isinstance(value, str) else name)
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def layer(self, state: str, prefix: str) -> tuple[str, str]:
        add, heads = self.add, self.config["num_attention_heads"]
        size = self.config["hidden_size"] // heads
        parts = (f"{prefix}attention.self.{part}" for part in ("query", "key", "value"))
        joint = add("Reshape", self.linear(state, *parts), [0, 0, 3, heads, size])
        joint = add("Transpose", joint, perm=[2, 0, 3, 1, 4])
        query, key, value = (add("Gather", joint, np.int64(part)) for part in range(3))
        products = add("MatMul", query, add("Transpose", key, perm=[0, 1, 3, 2]))
        attention = add("Softmax", add("Mul", products, np.float32(size**-0.5)))
        mixed = add("Transpose", add("MatMul", attention, value), perm=[0, 2, 1, 3])
        mixed = self.linear(add("Reshape", mixed, [0, 0, -1]), f"{prefix}attention.output.dense")
        state = self.norm(add("Add", mixed, state), f"{prefix}attention.output")
        wide = add("Gelu", self.linear(state, f"{prefix}intermediate.dense"), domain=_RUNTIME)
        narrow = self.linear(wide, f"{prefix}output.dense")
        return self.norm(add("Add", narrow, state), f"{prefix}output"), attention

    def norm(self, state: str, owner: str) -> str:
        scale, shift = (self.weights(f"{owner}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self.config["layer_norm_eps"]
        return self.add("LayerNormalization", state, scale, shift, epsilon=epsilon)

    def linear(self, state: str, *names: str) -> str:
        """Add a dense layer. Each piece is scaled alone, so no sentence depends on its batch."""
        add = self.add
        matrix = np.concatenate([self.weights(f"{name}.weight") for name in names]).T
        bias = np.concatenate([self.weights(f"{name}.bias") for name in names])
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / _WEIGHT_STEPS
        rounded = np.rint(matrix / scales).astype(np.int8)
        largest = add("Max", add("ReduceMax", add("Abs", state), axes=[-1]), np.float32(1e-9))
        step, zero = np.float32(1 / 127), np.uint8(128)
        inputs = add("QuantizeLinear", add("Div", state, largest), step, zero)
        product = add("MatMulIntegerToFloat", inputs, rounded, step, scales, zero, domain=_RUNTIME)
        return add("Add", add("Mul", product, largest), bias)

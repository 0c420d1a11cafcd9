"""T5's encoder in int8 on ONNX Runtime. It takes embeddings, so trained highlights work as they are.

T5's activations have outliers that ruin one scale for a whole tensor, so each token gets its own scale.
"""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from reread.errors import import_extra
from reread.files import atomic_file, cache_folder
from reread.model import t5

logger = logging.getLogger(__name__)

_GRAPH_VERSION = b"1"  # part of the cache's key
_KEPT = 12  # converted encoders in the cache: the paper's largest ensemble, and a few more
# AVX2 adds pairs of byte products in 16 bits, which weights of the full 8 bits can overflow.
_LARGEST_WEIGHT = 63
ACTIVATIONS = {"gelu_new": "com.microsoft.FastGelu", "relu": "Relu"}


class Int8Encoder:
    def __init__(self, encoder: Any) -> None:
        runtime = import_extra("onnxruntime", "fast")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # torch needs the cores next
        self.encoder = encoder
        path = cache_folder() / "int8" / f"{_digest(encoder)}.onnx"
        try:
            self.session = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception:  # it is not there, or is damaged; ONNX Runtime's errors share no narrower class
            logger.info(f"Converting the encoder to int8, once, into {path.parent}.")
            model = _convert(encoder)
            with suppress(OSError):  # a cache that cannot be written costs only time
                _store(path, model)
            self.session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The same as `t5.encode`."""
        biases = t5.position_biases(self.encoder, [len(sequence) for sequence in inputs])
        feeds = (
            {"inputs": x[None].numpy(), "bias": bias.numpy()} for x, bias in zip(inputs, biases, strict=True)
        )
        return [torch.from_numpy(self.session.run(None, feed)[0][0]) for feed in feeds]


def _convert(encoder: Any) -> bytes:
    graph, config, states = _Graph(), encoder.config, "inputs"
    for block in encoder.block:
        attention, dense = block.layer[0].SelfAttention, block.layer[1].DenseReluDense
        normed = graph.norm(states, block.layer[0].layer_norm)
        projected = graph.linear(normed, attention.q, attention.k, attention.v)
        attended = graph.add(
            "com.microsoft.MultiHeadAttention",
            *projected,
            "",
            "",
            "bias",
            num_heads=config.num_heads,
            scale=1.0,
        )
        states = graph.add("Add", states, *graph.linear(attended, attention.o))
        layers = (dense.wi_0, dense.wi_1) if config.is_gated_act else (dense.wi,)
        hidden, *gate = graph.linear(graph.norm(states, block.layer[1].layer_norm), *layers)
        hidden = graph.add(ACTIVATIONS[config.dense_act_fn], hidden)
        hidden = graph.add("Mul", hidden, *gate) if gate else hidden
        states = graph.add("Add", states, *graph.linear(hidden, dense.wo))
    return graph.serialise(graph.norm(states, encoder.final_layer_norm))


class _Graph:
    """An ONNX graph, a node at a time. Values go by their names."""

    def __init__(self) -> None:
        self.onnx = import_extra("onnx", "fast")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain, _, kind = operator.rpartition(".")
        output = f"value{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def norm(self, states: str, layer: Any) -> str:
        weight = layer.weight.detach().numpy()
        return self.add("SimplifiedLayerNormalization", states, weight, epsilon=layer.variance_epsilon)

    def linear(self, states: str, *layers: nn.Linear) -> list[str]:
        """Each layer's output. The states are quantised once for all of them."""
        largest = self.add("ReduceMax", self.add("Abs", states), numpy.array([-1]))
        largest = self.add("Max", largest, numpy.float32(1e-8))
        step, zero = numpy.float32(1 / 127), numpy.uint8(128)
        quantised = self.add("QuantizeLinear", self.add("Div", states, largest), step, zero)
        outputs = []
        for layer in layers:
            weight = layer.weight.detach().T
            steps = weight.abs().amax(0).clamp(min=1e-12) / _LARGEST_WEIGHT  # one for each output unit
            integers = (weight / steps).round().to(torch.int8).numpy()
            product = self.add(
                "com.microsoft.MatMulIntegerToFloat", quantised, integers, step, steps.numpy(), zero
            )
            outputs.append(self.add("Mul", product, largest))
        return outputs

    def serialise(self, output: str) -> bytes:
        helper = self.onnx.helper
        *inputs, result = (
            helper.make_tensor_value_info(name, self.onnx.TensorProto.FLOAT, [None] * rank)
            for name, rank in (("inputs", 3), ("bias", 4), (output, 3))
        )
        graph = helper.make_graph(self.nodes, "encoder", inputs, [result], self.constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=10).SerializeToString()

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(numpy.asarray(value), name))
        return name


def _digest(encoder: Any) -> str:
    """Of the weights themselves, so that a reader that has changed is converted again."""
    config = encoder.config
    shape = (config.num_heads, config.dense_act_fn, config.layer_norm_epsilon)
    digest = hashlib.sha256(_GRAPH_VERSION + repr(shape).encode())
    for parameter in (*encoder.block.parameters(), encoder.final_layer_norm.weight):
        digest.update(parameter.detach().contiguous().numpy())
    return digest.hexdigest()[:16]


def _store(path: Path, model: bytes) -> None:
    with atomic_file(path) as scratch:
        scratch.write_bytes(model)
    for old in sorted(path.parent.glob("*.onnx"), key=lambda file: file.stat().st_mtime)[:-_KEPT]:
        old.unlink()

"""T5's encoder and its decoder's steps as ONNX graphs in int8. model/t5.py is the same in torch.

The encoder takes embeddings, so trained highlights work as they are. One layer is in memory at a time.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from reread.engines.heads import Head
from reread.engines.onnx.t5_files import T5Config, Weights

_PAGE = 2**16  # ONNX Runtime maps a weight into memory only from such a boundary
_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)


def convert(
    config: T5Config, weights: Weights, heads: Sequence[Head], start: np.ndarray, encoder: Path, decoder: Path
) -> None:
    """From `inputs` (tokens, width) and `bias` to `memory`, and from that to a state (1, width).

    After `memory`, the encoder gives the queries and the keys of each of `heads`.
    """
    with encoder.with_suffix(".weights").open("wb") as store:
        graph = _T5(config, weights, store)
        onnx.save(graph.model(graph.encode("inputs", heads), inputs=2, bias=4), encoder)
    with decoder.with_suffix(".weights").open("wb") as store:
        graph = _T5(config, weights, store)
        onnx.save(graph.model([graph.decode(start, "memory")], memory=2), decoder)


def convert_step(config: T5Config, weights: Weights, path: Path) -> None:
    """Any step of the decoder, for several rows: it gives their logits, and each layer's keys and values."""
    with path.with_suffix(".weights").open("wb") as store:
        graph = _T5(config, weights, store)
        past = {f"past{number}": 4 for number in range(2 * config.decoder_layers)}
        onnx.save(
            graph.model(graph.step("states", list(past)), states=2, memory=3, mask=3, bias=3, **past), path
        )


def quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Integers for an (inputs, outputs) matrix, and a scale for each output.

    A CPU without VNNI adds the products of two neighbouring inputs in 16 bits. So their two weights may
    come to no more than 128, which keeps nearly a bit more than halving the range of each would.
    """
    largest = np.abs(matrix).max(-2, keepdims=True)
    pairs = np.abs(matrix[..., :-1:2, :] + matrix[..., 1::2, :]).max(-2, keepdims=True)
    scales = np.maximum(np.maximum(largest, pairs), 1e-12) / 127
    return np.rint(matrix / scales).astype(np.int8), scales


class _Graph:
    """An ONNX graph, a node at a time. Values go by their names."""

    def __init__(self, store: BinaryIO) -> None:
        self.store = store
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        domain, _, kind = operator.rpartition(".")
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def reshape(self, value: str, *shape: int) -> str:
        return self.add("Reshape", value, np.array(shape))

    def quantised(self, rows: str) -> tuple[str, str]:
        """Bytes, and a scale for each row: T5's outliers would ruin one scale for a whole tensor."""
        last = np.array([-1])
        extremes = self.add("ReduceMax", rows, last), self.add("Neg", self.add("ReduceMin", rows, last))
        largest = self.add("Max", *extremes, np.float32(1e-8))
        return self.add("QuantizeLinear", self.add("Div", rows, largest), _STEP, _ZERO), largest

    def product(self, quantised: str, matrix: np.ndarray) -> str:
        """It has yet to be multiplied by the scales of the rows."""
        integers, scales = quantise(matrix)
        scales = scales[0] if scales.ndim == 2 else scales
        return self.add("com.microsoft.MatMulIntegerToFloat", quantised, integers, _STEP, scales, _ZERO)

    def products(self, rows: str, *matrices: np.ndarray) -> list[str]:
        quantised, scales = self.quantised(rows)
        return [self.add("Mul", self.product(quantised, matrix), scales) for matrix in matrices]

    def model(self, outputs: Sequence[str], **ranks: int) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * n) for name, n in ranks.items()
        ]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self.nodes, "t5", inputs, results, self.constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=10)

    def _constant(self, value: np.ndarray) -> str:
        tensor = numpy_helper.from_array(value, f"constant{len(self.constants)}")
        if value.nbytes >= _PAGE:
            offset = self.store.seek(-self.store.tell() % _PAGE, 1)
            size = self.store.write(tensor.raw_data)
            onnx.external_data_helper.set_external_data(tensor, Path(self.store.name).name, offset, size)
            tensor.ClearField("raw_data")
            tensor = TensorProto.FromString(tensor.SerializeToString())  # or protobuf keeps the memory
        self.constants.append(tensor)
        return tensor.name


class _T5(_Graph):
    def __init__(self, config: T5Config, weights: Weights, store: BinaryIO) -> None:
        super().__init__(store)
        self.config, self.weights = config, weights

    def encode(self, states: str, watched: Sequence[Head]) -> list[str]:
        heads, inner = self.config.num_heads, self.config.num_heads * self.config.d_kv
        seen: list[str] = []
        for number in range(self.config.num_layers):
            layer = f"encoder.block.{number}.layer"
            names = (f"{layer}.0.SelfAttention.{name}" for name in "qkv")
            projected = self.linear(self.norm(states, f"{layer}.0.layer_norm"), *names)
            seen += [self.of_head(own, h) for h in watched if h.layer == number for own in projected[:2]]
            batch = (self.reshape(value, 1, -1, inner) for value in projected)
            attended = self.add(
                "com.microsoft.MultiHeadAttention", *batch, "", "", "bias", num_heads=heads, scale=1.0
            )
            change = self.linear(self.reshape(attended, -1, inner), f"{layer}.0.SelfAttention.o")
            states = self.feed_forward(self.add("Add", states, *change), f"{layer}.1")
        return [self.norm(states, "encoder.final_layer_norm"), *seen]

    def of_head(self, projected: str, head: Head) -> str:
        start = np.array([head.number * self.config.d_kv])
        return self.add("Slice", projected, start, start + self.config.d_kv, np.array([1]))

    def decode(self, start: np.ndarray, memory: str) -> str:
        states = self.add("Identity", start)
        for number in range(self.config.decoder_layers):
            layer = f"decoder.block.{number}.layer"
            # The first token can attend only to itself, which leaves the value and output projections.
            values, outputs = (self.weights(f"{layer}.0.SelfAttention.{name}.weight") for name in "vo")
            own = self.products(self.norm(states, f"{layer}.0.layer_norm"), (outputs @ values).T)
            states = self.add("Add", states, *own)
            states = self.add(
                "Add",
                states,
                self.cross_attend(states, self.add("Unsqueeze", memory, np.array([0])), f"{layer}.1"),
            )
            states = self.feed_forward(states, f"{layer}.2")
        return self.norm(states, "decoder.final_layer_norm")

    def step(self, states: str, past: Sequence[str]) -> list[str]:
        """`past` has each layer's keys and then its values, as (rows, heads, tokens, width of a head)."""
        present = []
        for number in range(self.config.decoder_layers):
            layer = f"decoder.block.{number}.layer"
            names = (f"{layer}.0.SelfAttention.{name}" for name in "qkv")
            projected = self.linear(self.norm(states, f"{layer}.0.layer_norm"), *names)
            query, *new = (self.reshape(own, 0, self.config.num_heads, 1, -1) for own in projected)
            keys, values = (
                self.add("Concat", past[2 * number + i], own, axis=2) for i, own in enumerate(new)
            )
            scores = self.add("Add", self.add("com.microsoft.FusedMatMul", query, keys, transB=1), "bias")
            read = self.reshape(self.add("MatMul", self.add("Softmax", scores), values), 0, -1)
            states = self.add("Add", states, *self.linear(read, f"{layer}.0.SelfAttention.o"))
            states = self.add("Add", states, self.cross_attend(states, "memory", f"{layer}.1", "mask"))
            states = self.feed_forward(states, f"{layer}.2")
            present += [keys, values]
        outputs = self.weights("lm_head.weight", "shared.weight").T * self.config.output_scale
        return [*self.products(self.norm(states, "decoder.final_layer_norm"), outputs), *present]

    def cross_attend(self, states: str, memory: str, layer: str, mask: str | None = None) -> str:
        """Each head's one query goes into the encoder's space, so that no keys or values are made."""

        def swapped(value: str) -> str:
            return self.add("Transpose", value, perm=[1, 0, 2])

        heads, width, name = self.config.num_heads, self.config.d_model, f"{layer}.EncDecAttention"
        to_keys, to_values = (self.weights(f"{name}.{n}.weight").reshape(heads, -1, width) for n in "kv")
        (query,) = self.linear(self.norm(states, f"{layer}.layer_norm"), f"{name}.q")
        (queries,) = self.products(swapped(self.reshape(query, 0, heads, -1)), to_keys)
        scores = self.add(
            "com.microsoft.FusedMatMul", swapped(queries), memory, transB=1
        )  # (rows, heads, tokens)
        shares = self.add("Softmax", self.add("Add", scores, mask) if mask else scores)
        (values,) = self.products(swapped(self.add("MatMul", shares, memory)), to_values.swapaxes(1, 2))
        return self.linear(self.reshape(swapped(values), 0, -1), f"{name}.o")[0]

    def feed_forward(self, states: str, layer: str) -> str:
        def product(quantised: str, name: str) -> str:
            return self.product(quantised, self.weights(f"{layer}.DenseReluDense.{name}.weight").T)

        # The hidden rows are the widest, so their scales wait for the narrow rows that come out.
        quantised, scales = self.quantised(self.norm(states, f"{layer}.layer_norm"))
        if self.config.feed_forward_proj == "relu":
            hidden = self.add("Relu", product(quantised, "wi"))
        else:
            gate = self.add("com.microsoft.FastGelu", self.add("Mul", product(quantised, "wi_0"), scales))
            hidden = self.add("Mul", gate, product(quantised, "wi_1"))
        quantised, more = self.quantised(hidden)
        change = self.add("Mul", product(quantised, "wo"), self.add("Mul", scales, more))
        return self.add("Add", states, change)

    def linear(self, states: str, *layers: str) -> list[str]:
        return self.products(states, *(self.weights(f"{layer}.weight").T for layer in layers))

    def norm(self, states: str, layer: str) -> str:
        weight, epsilon = self.weights(f"{layer}.weight"), self.config.layer_norm_epsilon
        return self.add("SimplifiedLayerNormalization", states, weight, epsilon=epsilon)

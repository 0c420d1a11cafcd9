"""Contenders take turns on the same questions, in separate processes so that each one's memory is known."""

import multiprocessing
import timeit
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from statistics import median

from benchmarks.common.timing import in_turn, peak_bytes, timed
from reread import Question


@dataclass(frozen=True)
class Work:
    """What a contender did in one round."""

    flops: float  # of the weight matrices that were multiplied, padding included and attention left out
    choices: Sequence[int] = ()
    precision: str = "fp32"


Run = Callable[[Sequence[Question]], Work]
Contender = Callable[[], Run]  # it loads its model, which is not timed


@dataclass
class Result:
    """A contender's figures over all the rounds."""

    speeds: list[float] = field(default_factory=list)  # questions a second, in each round
    shares: list[float] = field(default_factory=list)  # of the rate in its precision, just before the round
    choices: list[int] = field(default_factory=list)
    peak_bytes: int = 0


def hold(
    contenders: Mapping[str, Contender], rounds: Sequence[Sequence[Question]]
) -> tuple[dict[str, Result], dict[str, float]]:
    """Run the rounds. Give each contender's result, and the median matrix-multiply rate in each precision."""
    rates = []
    context = multiprocessing.get_context("spawn")
    pipes = {}
    results = {name: Result() for name in contenders}
    for name, contender in contenders.items():
        pipes[name], far_end = context.Pipe()
        context.Process(target=_serve, args=(contender, far_end)).start()
        far_end.close()
        pipes[name].send(rounds[-1][-1:])  # to warm up
        pipes[name].recv()
    for number, questions in enumerate(rounds):
        rates.append(matmul_rates())
        for name in in_turn(contenders, number):
            pipes[name].send(questions)
            seconds, work, results[name].peak_bytes = pipes[name].recv()
            results[name].speeds.append(len(questions) / seconds)
            results[name].shares.append(work.flops / seconds / rates[-1][work.precision])
            results[name].choices += work.choices
    for pipe in pipes.values():
        pipe.send(None)
    for process in context.active_children():
        process.join()
    return results, {precision: median(measured[precision] for measured in rates) for precision in rates[0]}


def table(results: Mapping[str, Result], questions: Sequence[Question]) -> list[list[str]]:
    """The results against the first contender's. A ratio is the median of each round's."""
    peer, *_ = results.values()
    header = ["", "Questions/s", "Ratio (range)", "Peak GB", "Share"]
    if peer.choices:
        header += ["Accuracy", "Same choice"]
    lines = [header]
    for name, result in results.items():
        ratios = [speed / peer_speed for speed, peer_speed in zip(result.speeds, peer.speeds, strict=True)]
        ratio = "1" if result is peer else f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        cells = [name, f"{median(result.speeds):.2f}", ratio]
        cells += [f"{result.peak_bytes / 2**30:.1f}", f"{median(result.shares):.0%}"]
        if peer.choices:
            right = sum((choice,) == q.correct for choice, q in zip(result.choices, questions, strict=True))
            same = sum(choice == other for choice, other in zip(result.choices, peer.choices, strict=True))
            cells += [f"{right / len(questions):.3f}", f"{same}/{len(questions)}"]
        lines.append(cells)
    return lines


def matmul_rates() -> dict[str, float]:
    """Operations a second, at a size that a Transformer's layer has."""
    import torch

    from reread.model.device import has_bfloat16

    left = torch.randn(1024, 768)
    right = torch.randn(768, 3072)
    products = {
        "fp32": partial(torch.mm, left, right, out=left @ right),
        "int8": _int8_product(1024, 768, 3072, torch.get_num_threads()),
    }
    if has_bfloat16(left.device):
        products["bf16"] = partial(torch.mm, left.bfloat16(), right.bfloat16())
    seconds = {
        name: median(timeit.repeat(product, number=1, repeat=30)) for name, product in products.items()
    }
    return {name: 2 * 1024 * 768 * 3072 / taken for name, taken in seconds.items()}


def _int8_product(rows: int, inner: int, columns: int, threads: int) -> Callable[[], object]:
    """ONNX Runtime's kernel alone, on weights that it has packed."""
    import numpy
    import onnx
    import onnxruntime

    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 20]> product (uint8[M, K] x) => (int32[M, N] y)'
        "{ y = MatMulInteger(x, weights) }"
    )
    weights = numpy.random.default_rng(0).integers(-63, 64, (inner, columns), numpy.int8)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return partial(session.run, None, {"x": numpy.ones((rows, inner), numpy.uint8)})


def _serve(contender: Contender, pipe: Connection) -> None:
    run = contender()
    for questions in iter(pipe.recv, None):
        seconds, work = timed(run, questions)
        pipe.send((seconds, work, peak_bytes()))

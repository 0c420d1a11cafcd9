"""Records of readers. They keep the answers, so paired tests need none of the weights."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.common import commands, inputs, records
from reread import Answer, Question, Reader


def folder(name: str) -> str:
    return f"$M/{name}"


def train(name: str, arguments: str, threads: int, parts: Mapping[str, str]) -> None:
    """Train a reader, and score it on each part's data."""
    commands.measure(f"{name}/train", _training_command(name, arguments), threads)
    for part, data in parts.items():
        if not records.exists(f"{name}/{part}"):
            provide(name, arguments, threads)
        evaluate(name, part, data, f"--model {folder(name)}", threads)


def provide(name: str, arguments: str, threads: int) -> None:
    """Train a reader, unless it is on this machine."""
    commands.provide(f"{name}/train", _training_command(name, arguments), threads)


def evaluate(name: str, part: str, data: str, flags: str, threads: int) -> None:
    """Score the reader that `flags` choose, and keep its log loss and its log-probabilities too."""
    inputs.write_if_mixed(data)
    output = f"{folder(name)}.{part}.jsonl"
    path = Path(commands.expand(output))
    path.parent.mkdir(parents=True, exist_ok=True)

    def answers() -> dict:
        probabilities = [json.loads(line)["probabilities"] for line in path.read_text().splitlines()]
        return {
            "loss": fmean(map(log_loss, inputs.questions(data), probabilities)),
            "log probabilities": [[round(math.log(p), 3) for p in options] for options in probabilities],
        }

    commands.measure(f"{name}/{part}", f"reread eval {data} {flags} -o {output}", threads, answers)


def compare(name: str, part: str, data: str, first: str, second: str) -> None:
    """Make the paired test of two readers."""
    missing = ", ".join(reader for reader in (first, second) if not records.exists(f"{reader}/{part}"))
    if missing:
        print(f"A paired test needs the {part} scores of {missing}. Run that row.", file=sys.stderr)
        return
    flags = " ".join(f"--predictions {_write_predictions(reader, part, data)}" for reader in (first, second))
    commands.measure(f"{name}/{part}", f"reread eval {data} {flags}", 0)


def answer_all(reader: Reader, questions: Sequence[Question]) -> list[Answer]:
    """All the answers at once, for timing: the reader's method only yields them."""
    return list(reader.answer_all(questions))


def are_right(questions: Iterable[Question], answers: Iterable[Answer]) -> list[bool]:
    return [answer.chosen == question.correct for question, answer in zip(questions, answers, strict=True)]


def likeliest(scores: Sequence[float]) -> int:
    return scores.index(max(scores))


def log_loss(question: Question, probabilities: Sequence[float]) -> float:
    """The log loss, which tells two readers apart with fewer questions than accuracy does."""
    if not question.multiple:
        return -math.log(probabilities[question.correct[0]])
    return -fmean(math.log(p if i in question.correct else 1 - p) for i, p in enumerate(probabilities))


def _training_command(name: str, arguments: str) -> str:
    return f"reread train {arguments} --out {folder(name)} --resume"


def _write_predictions(reader: str, part: str, data: str) -> str:
    """Write the choices in a reader's record, and give the file's name for a command."""
    name = f"$M/predictions/{reader.replace('/', '-')}.{part}.jsonl"
    stored = records.load(f"{reader}/{part}")["log probabilities"]
    lines = [
        {"id": question.id, "chosen": [likeliest(scores)]}
        for question, scores in zip(inputs.questions(data), stored, strict=True)
    ]
    inputs.write_jsonl(Path(commands.expand(name)), lines)
    return name

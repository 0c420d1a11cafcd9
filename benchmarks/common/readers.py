"""Records of readers. They keep the answers, so ensembles and paired tests need none of the weights."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.common import commands, inputs, records
from reread import Answer, Question, Reader
from reread.strategies.back_and_forth import average_logits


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


def combine(name: str, part: str, data: str, members: Sequence[str]) -> None:
    """Score an ensemble. It averages its members' logits, as `eval --model A --model B` does."""
    command = f"reread eval {data} --predictions {_write_predictions(part, data, members)}"
    commands.measure(f"{name}/{part}", command, 0, lambda: {"members": members})


def compare(name: str, part: str, data: str, first: Sequence[str], second: Sequence[str]) -> None:
    """Make the paired test of two ensembles, which may have one member."""
    missing = ", ".join(member for member in (*first, *second) if not records.exists(f"{member}/{part}"))
    if missing:
        print(f"A paired test needs the {part} scores of {missing}. Run that row.", file=sys.stderr)
        return
    flags = " ".join(f"--predictions {_write_predictions(part, data, side)}" for side in (first, second))
    sides = {"members": first, "against": second}
    commands.measure(f"{name}/{part}", f"reread eval {data} {flags}", 0, lambda: sides)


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


def _logits(member: str, part: str) -> list[list[float]]:
    """A member's logits, up to a constant for each question, which changes no choice."""
    is_trained = records.exists(f"{member}/train")
    temperature = records.load(f"{member}/train")["result"]["temperature"] if is_trained else 1.0
    stored = records.load(f"{member}/{part}")["log probabilities"]
    return [[temperature * p for p in options] for options in stored]


def _write_predictions(part: str, data: str, members: Sequence[str]) -> str:
    """Write an ensemble's choices, and give the file's name for a command."""
    name = f"$M/predictions/{'+'.join(members).replace('/', '-')}.{part}.jsonl"
    averaged = map(average_logits, zip(*(_logits(member, part) for member in members), strict=True))
    lines = [
        {"id": question.id, "chosen": [likeliest(logits)]}
        for question, logits in zip(inputs.questions(data), averaged, strict=True)
    ]
    inputs.write_jsonl(Path(commands.expand(name)), lines)
    return name

"""Records of readers. They keep the answers, so ensembles and paired tests need none of the weights."""

import json
import math
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import records

import reread
from reread.strategies.back_and_forth import average_logits

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MC500 = "$D/mctest/mc500.train.tsv --dev $D/mctest/mc500.dev.tsv"
# MC500's 200 dev questions cannot tell two readers apart. A reader trained on MC500 has seen none of these.
WIDE_DEV = "$M/mctest-dev.jsonl"
MIXED_DEV = "$M/mixed-dev.jsonl"
MC500_PARTS = {"dev": WIDE_DEV, "test": "$D/mctest/mc500.test.tsv"}
_MIXES = {
    WIDE_DEV: [f"$D/mctest/{part}.tsv" for part in ("mc500.dev", "mc160.dev", "mc160.train")],
    MIXED_DEV: [
        "$D/mctest/mc500.dev.tsv",
        "$D/race --split dev --sample 75",
        "$D/mcscript --split dev --sample 100",
        "$D/storycloze --split dev --sample 125",
    ],
}


def folder(name: str) -> str:
    return f"$M/{name}"


def train(name: str, arguments: str, threads: int, scored: Mapping[str, str]) -> None:
    """Train a reader, and score it on each part's data."""
    records.measure(f"{name}/train", _training(name, arguments), threads)
    for part, data in scored.items():
        if not records.exists(f"{name}/{part}"):
            provide(name, arguments, threads)
        evaluate(name, part, data, threads, f"--model {folder(name)}")


def provide(name: str, arguments: str, threads: int) -> None:
    records.provide(f"{name}/train", _training(name, arguments), threads)


def _training(name: str, arguments: str) -> str:
    return f"reread train {arguments} --out {folder(name)} --resume"


def evaluate(name: str, part: str, data: str, threads: int, flags: str) -> None:
    _mix(data)
    answers = f"{folder(name)}.{part}.jsonl"
    _path(answers).parent.mkdir(parents=True, exist_ok=True)
    command = f"reread eval {data} {flags} -o {answers}"
    records.measure(f"{name}/{part}", command, threads, lambda: _kept(questions(data), _path(answers)))


def combine(name: str, part: str, data: str, members: Sequence[str]) -> None:
    """Score an ensemble. It averages its members' logits, as `eval --model A --model B` does."""
    command = f"reread eval {data} --predictions {_predictions(part, data, members)}"
    records.measure(f"{name}/{part}", command, 0, lambda: {"members": members})


def compare(name: str, part: str, data: str, first: Sequence[str], second: Sequence[str]) -> None:
    """The paired test of two ensembles, which may have one member."""
    if _have([*first, *second], part):
        files = [_predictions(part, data, members) for members in (first, second)]
        command = "reread eval {} --predictions {} --predictions {}".format(data, *files)
        records.measure(f"{name}/{part}", command, 0, lambda: {"members": first, "against": second})


def _have(members: Sequence[str], part: str) -> bool:
    missing = [member for member in members if not records.exists(f"{member}/{part}")]
    if missing:
        print(
            f"A paired test needs the {part} scores of {', '.join(missing)}. Run that row.", file=sys.stderr
        )
    return not missing


def loss(question: reread.Question, chances: Sequence[float]) -> float:
    """The log loss, which tells two readers apart with fewer questions than accuracy does."""
    if not question.multiple:
        return -math.log(chances[question.correct[0]])
    return -fmean(math.log(p if i in question.correct else 1 - p) for i, p in enumerate(chances))


def _kept(asked: Sequence[reread.Question], answers: Path) -> dict:
    rows = [json.loads(line)["probabilities"] for line in answers.read_text().splitlines()]
    return {
        "loss": fmean(map(loss, asked, rows)),
        "log probabilities": [[round(math.log(p), 3) for p in row] for row in rows],
    }


def _logits(member: str, part: str) -> list[list[float]]:
    """Up to a constant for each question, which changes no choice."""
    trained = records.exists(f"{member}/train")
    temperature = records.load(f"{member}/train")["result"]["temperature"] if trained else 1.0
    return [[temperature * p for p in row] for row in records.load(f"{member}/{part}")["log probabilities"]]


def _predictions(part: str, data: str, members: Sequence[str]) -> str:
    name = f"$M/predictions/{'+'.join(members).replace('/', '-')}.{part}.jsonl"
    rows = map(average_logits, zip(*(_logits(member, part) for member in members), strict=True))
    chosen = ([row.index(max(row))] for row in rows)
    _write(name, [{"id": q.id, "chosen": own} for q, own in zip(questions(data), chosen, strict=True)])
    return name


def questions(data: str) -> list[reread.Question]:
    _mix(data)
    path, *flags = shlex.split(data)
    options = {
        flag.removeprefix("--"): int(value) if value.isdigit() else value
        for flag, value in zip(flags[::2], flags[1::2], strict=True)
    }
    return reread.read_questions(_path(path), **options)


def _mix(data: str) -> None:
    if data in _MIXES and not _path(data).exists():
        _write(data, [question.to_record() for part in _MIXES[data] for question in questions(part)])


def _write(name: str, lines: Sequence[dict]) -> None:
    _path(name).parent.mkdir(parents=True, exist_ok=True)
    _path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))


def _path(written: str) -> Path:
    return Path(records.place(written))

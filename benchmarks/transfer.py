"""Does transfer work? MiniLM on each target alone, and after practice questions and a part of RACE.

python benchmarks/transfer.py [PATTERN ...] [--threads N]
"""

from functools import partial
from typing import NamedTuple

import readers
import records


class Target(NamedTuple):
    train: str
    test: str
    corpus: str = ""


TARGETS = {
    "mctest": Target("$D/mctest --split train", "$D/mctest --split test"),
    "openbookqa": Target(
        "$D/openbookqa --split train", "$D/openbookqa --split test", "--corpus $D/openbookqa/openbook.txt"
    ),
    "arc": Target(
        "$D/arc --split train",
        "$D/arc --split test --sample 1000",
        "--corpus $D/arc/worldtree-sentences.txt",
    ),
}
SOURCE = "transfer/source"
STARTS = {"alone": readers.MINILM, "after": readers.folder(SOURCE)}
_LEARNING = "--strategies hl --highlight mutual --focus 64 --epochs 1 --rate 1e-4"
# With one epoch and no falling back, dev data only sets the temperature, so a little is enough.
_SETTINGS = f"--sample 600 {_LEARNING} --no-fall-back --dev-split dev --dev-limit 50"


def source(threads: int) -> None:
    readers.train(SOURCE, "recipes/laptop/minilm-race.toml", threads)


def target(name: str, start: str, threads: int) -> None:
    if start == "after" and not records.exists(f"{SOURCE}/train"):
        return  # another process is still training it
    train, test, corpus = TARGETS[name]
    reader = f"transfer/{name}-{start}"
    readers.train(reader, f"{train} {corpus} --backbone {STARTS[start]} {_SETTINGS}", threads)
    readers.score(reader, "test", test, threads, corpus)


def compare(_threads: int) -> None:
    for name, (_, test, _) in TARGETS.items():
        pair = [f"transfer/{name}-after"], [f"transfer/{name}-alone"]
        readers.compare(f"transfer/{name}-paired", "test", test, *pair)


if __name__ == "__main__":
    jobs = {f"{name}-{start}": partial(target, name, start) for name in TARGETS for start in STARTS}
    records.main({"source": source, **jobs, "compare": compare}, __doc__)

"""Do the strategies work? distilgpt2 on MC500 alone.

python benchmarks/strategies.py [PATTERN ...] [--threads N]
"""

from functools import partial

import readers
import records

BACKBONE = "distilbert/distilgpt2"
PARTS = {"dev": readers.WIDE_DEV, "test": "$D/mctest/mc500.test.tsv"}
SEEDS = (0, 1, 2)

_FOCUS = "--focus 64 --epochs 1"
_BACK = "--order 'o$qd'"
_PRACTICE = "--n-q 2 --distractors edits"  # the best in forms.py
_ALL = f"--strategies sa,hl --highlight mutual {_PRACTICE} {_FOCUS}"
# Members are trained one by one, so that rows can share them.
MEMBERS = {
    **{
        f"plain-{seed}": f"--strategies none --focus 0 --epochs 2 --no-fall-back --seed {seed}"
        for seed in SEEDS
    },
    "focus": f"--strategies none {_FOCUS} --no-fall-back",
    "focus-back": f"--strategies none {_FOCUS} {_BACK} --no-fall-back --seed 1",
    "hl": f"--strategies hl --highlight mutual {_FOCUS}",
    "sa": f"--strategies sa {_PRACTICE} {_FOCUS} --no-fall-back",
    **{f"all-{seed}": f"{_ALL} --seed {seed}" for seed in SEEDS},
    **{f"all-back-{seed}": f"{_ALL} {_BACK} --seed {len(SEEDS) + seed}" for seed in SEEDS},
}
ENSEMBLES = {
    "plain-twice": ["plain-0", "plain-1"],
    "bf": ["focus", "focus-back"],
    **{f"all-three-{seed}": [f"all-{seed}", f"all-back-{seed}"] for seed in SEEDS},
    # As many members as an hour on two cores trains.
    "all-three-twice": ["all-0", "all-back-0", "all-1", "all-back-1"],
}
PAIRS = [
    ("focus", "plain-0"),
    *((row, "focus") for row in ("hl", "bf", "sa")),
    *((row, "plain-twice") for row in ("all-three-0", "all-three-twice")),
    *((f"all-three-{seed}", f"plain-{seed}") for seed in SEEDS),
]


def member(name: str, threads: int) -> None:
    readers.train(f"strategies/{name}", f"{readers.MC500} --backbone {BACKBONE} {MEMBERS[name]}", threads)
    for part, data in PARTS.items():
        readers.score(f"strategies/{name}", part, data, threads)


def untrained(threads: int) -> None:
    for part, data in PARTS.items():
        readers.evaluate("strategies/untrained", part, data, threads, f"--model {BACKBONE}")


def members(row: str) -> list[str]:
    return [f"strategies/{name}" for name in ENSEMBLES.get(row, [row])]


def combine(_threads: int) -> None:
    """Score the ensembles, and test the differences that the results page reports."""
    for part, data in PARTS.items():
        for name in ENSEMBLES:
            readers.combine(f"strategies/{name}", part, data, members(name))
        for first, second in PAIRS:
            readers.compare(
                f"strategies/{first}-against-{second}", part, data, members(first), members(second)
            )


if __name__ == "__main__":
    jobs = {name: partial(member, name) for name in MEMBERS}
    records.main(jobs | {"untrained": untrained, "combine": combine}, __doc__)

"""What the strategies add to distilgpt2, trained on MC500 alone."""

from benchmarks.common import inputs, readers
from benchmarks.strategies.studies import Study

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
    "hl-paper": f"--strategies hl --highlight paper {_FOCUS} --no-fall-back",
    "hl": f"--strategies hl --highlight mutual {_FOCUS}",
    "sa": f"--strategies sa {_PRACTICE} {_FOCUS} --no-fall-back",
    **{f"all-{seed}": f"{_ALL} --seed {seed}" for seed in SEEDS},
    **{f"all-back-{seed}": f"{_ALL} {_BACK} --seed {len(SEEDS) + seed}" for seed in SEEDS},
}
ENSEMBLES = {
    "plain-twice": ["plain-0", "plain-1"],
    "bf": ["focus", "focus-back"],
    **{f"all-three-{seed}": [f"all-{seed}", f"all-back-{seed}"] for seed in SEEDS},
    "all-three-twice": ["all-0", "all-back-0", "all-1", "all-back-1"],
}
PAIRS = [
    ("focus", "plain-0"),
    *((row, "focus") for row in ("hl-paper", "hl", "bf", "sa")),
    ("hl", "hl-paper"),
    *((row, "plain-twice") for row in ("all-three-0", "all-three-twice")),
    *((f"all-three-{seed}", f"plain-{seed}") for seed in SEEDS),
]
STUDY = Study(
    "strategies",
    inputs.MC500_PARTS,
    {
        name: f"{inputs.MC500_TRAINING} --backbone {inputs.DISTILGPT2} {flags}"
        for name, flags in MEMBERS.items()
    },
    ENSEMBLES,
    PAIRS,
)


def untrained(threads: int) -> None:
    for part, data in STUDY.parts.items():
        readers.evaluate("strategies/untrained", part, data, f"--model {inputs.DISTILGPT2}", threads)


ROWS = {"strategies/untrained": untrained} | STUDY.rows()

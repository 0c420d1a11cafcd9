"""Table 2's ablation on Table 4's MC500, with the paper's own GPT. Rows differ by the strategy alone."""

from benchmarks.common import inputs
from benchmarks.strategies.studies import Study

# With one epoch and no falling back, dev data only sets the temperature, so a little is enough.
_SHARED = "--backbone openai-community/openai-gpt --focus 64 --epochs 1 --no-fall-back --dev-limit 24"
_PLAIN = "--strategies none"
_PAPER = "--strategies hl --highlight paper"
_BACK = "--order 'o$qd' --seed 1"
_MEMBERS = {
    "plain": _PLAIN,
    "hl": _PAPER,
    "mutual": "--strategies hl --highlight mutual",
    "plain-back": f"{_PLAIN} {_BACK}",
    "hl-back": f"{_PAPER} {_BACK}",
}
STUDY = Study(
    "ablation",
    {"test": inputs.MC500_TEST},  # nothing is chosen by these rows
    {name: f"{inputs.MC500_TRAINING} {_SHARED} {flags}" for name, flags in _MEMBERS.items()},
    {"bf": ["plain", "plain-back"], "hl-bf": ["hl", "hl-back"]},
    [*((row, "plain") for row in ("hl", "bf", "hl-bf", "mutual")), ("hl-bf", "bf"), ("mutual", "hl")],
)

ROWS = STUDY.rows()

"""Where practice and transfer help: MiniLM on MC500, from four starts, with 0, 100 and 600 labels."""

import readers
import records
from studies import Study

LABELS = (100, 600)
STARTS = ("alone", "practice", "race", "both")

_PRACTICE = "recipes/laptop/minilm-practice.toml"
# The last weights are kept, so dev data only sets the temperature.
_TARGET = f"{readers.MC500} --dev-limit 24 --evaluations 1 --no-fall-back"
_CELLS = [(start, labels) for labels in LABELS for start in STARTS]

STUDY = Study(
    "transfer",
    readers.MC500_PARTS,
    {"practice-0": _PRACTICE, "race-0": "recipes/laptop/minilm-race.toml", "both-0": _PRACTICE}
    | {
        f"{start}-{labels}": f"{_TARGET} --sample {labels}"
        + (f" --backbone {readers.MINILM} --strategies hl" if start == "alone" else "")
        for start, labels in _CELLS
    },
    pairs=[
        ("race-0", "practice-0"),
        *((f"{start}-{labels}", f"alone-{labels}") for start, labels in _CELLS if start != "alone"),
        *((f"both-{labels}", f"race-{labels}") for labels in (0, *LABELS)),
    ],
    starts={"both-0": "race-0"}
    | {f"{start}-{labels}": f"{start}-0" for start, labels in _CELLS if start != "alone"},
)

if __name__ == "__main__":
    records.main(STUDY.rows(), __doc__)

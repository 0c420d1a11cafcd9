"""The default reader on each set, and what the strategies add to it on MCTest.

python benchmarks/default_reader.py [PATTERN ...] [--threads N]
"""

from functools import partial

import readers
import records

MCTEST = {part: f"$D/mctest --split {part}" for part in ("dev", "test")}
# Flan-T5 was tuned on ARC's and OpenBookQA's held-out questions, so it is never scored on those.
SAMPLES = {
    "race": "$D/race --split test --sample 1000",
    "semeval": "$D/mcscript --split test --sample 1000",
    "story-cloze": "$D/storycloze --split test --sample 1000",
    "multirc": "$D/multirc/dev_83-fixedIds.json --sample 300",
}
UNTRAINED = {"untrained": "", "fast": "--fast", "bf": "--strategies bf"}


def untrained(name: str, part: str, threads: int) -> None:
    readers.evaluate(f"default/{name}", part, MCTEST[part], threads, UNTRAINED[name])


def tuned(threads: int) -> None:
    readers.train("default/tuned", "recipes/laptop/flan-t5-mctest.toml", threads)
    readers.score("default/tuned", "test", MCTEST["test"], threads)


def compare(_threads: int) -> None:
    for name in ("fast", "bf", "tuned"):
        pair = [f"default/{name}"], ["default/untrained"]
        readers.compare(f"default/{name}-paired", "test", MCTEST["test"], *pair)


if __name__ == "__main__":
    jobs = {name: partial(untrained, name, "test") for name in UNTRAINED}
    jobs |= {
        name: partial(records.measure, f"default/{name}", f"reread eval {d}") for name, d in SAMPLES.items()
    }
    records.main(jobs | {"tuned": tuned, "compare": compare}, __doc__)

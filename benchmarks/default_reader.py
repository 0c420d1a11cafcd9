"""Flan-T5-large and Flan-T5-base on each set, and what the strategies add to the smaller on MCTest."""

from functools import partial

import readers
import records

BASE, LARGE = (f"--model google/flan-t5-{size}" for size in ("base", "large"))
MCTEST = "$D/mctest --split test"
# Flan-T5 was tuned on ARC's and OpenBookQA's held-out questions, so it is never scored on those.
SETS = {
    "story-cloze": ("$D/storycloze --split test", 1000, 1000),
    "semeval": ("$D/mcscript --split test", 1000, 500),
    "race": ("$D/race --split test", 1000, 500),
    "multirc": ("$D/multirc/dev_83-fixedIds.json", 300, 100),
}
# The larger model takes over three times as long, so some of its samples are a part of the smaller one's.
FOR_BASE = {name: f"{data} --sample {size}" for name, (data, size, _) in SETS.items()}
FOR_LARGE = {name: f"{data} --sample {size}" for name, (data, _, size) in SETS.items()}
UNTRAINED = {
    "untrained": f"{BASE} --exact",
    "int8": BASE,
    "fast": "--fast",
    "bf": f"{BASE} --exact --strategies bf",
}


def on_mctest(name: str, flags: str, threads: int) -> None:
    readers.evaluate(name, "test", MCTEST, threads, flags)
    compare(name)


def tuned(threads: int) -> None:
    readers.train("base/tuned", "recipes/laptop/flan-t5-mctest.toml", threads, {"test": MCTEST})
    compare("base/tuned")


def compare(name: str) -> None:
    if name != "base/untrained":
        readers.compare(f"{name}-paired", "test", MCTEST, [name], ["base/untrained"])


def scoring(name: str, part: str, data: str, flags: str) -> partial:
    return partial(readers.evaluate, name, part, data, flags=flags)


ROWS = {
    "large/exact": scoring("large/exact", "dev", readers.MIXED_DEV, f"{LARGE} --exact"),
    "large/int8": scoring("large/int8", "dev", readers.MIXED_DEV, LARGE),
    "large/mctest": partial(on_mctest, "large/mctest", LARGE),
    **{f"large/{n}": scoring(f"large/{n}", "test", d, LARGE) for n, d in FOR_LARGE.items()},
    **{f"base/{name}": partial(on_mctest, f"base/{name}", flags) for name, flags in UNTRAINED.items()},
    **{
        f"base/{name}": partial(records.measure, f"base/{name}", f"reread eval {data} {BASE} --exact")
        for name, data in FOR_BASE.items()
    },
    "base/tuned": tuned,
}

if __name__ == "__main__":
    records.main(ROWS, __doc__)

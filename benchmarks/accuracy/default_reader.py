"""Flan-T5-large and Flan-T5-base on each set, and what the strategies add to the smaller on MCTest."""

from functools import partial

from benchmarks.common import commands, inputs, readers

BASE = "--model google/flan-t5-base"
LARGE = "--model google/flan-t5-large"
MCTEST = "$D/mctest --split test"
# Flan-T5 was tuned on ARC's and OpenBookQA's held-out questions, so it is never scored on those.
# Each set has the size of its sample for the base model, and then for the large one.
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
    readers.evaluate(name, "test", MCTEST, flags, threads)
    compare_with_untrained(name)


def tuned(threads: int) -> None:
    readers.train("base/tuned", "laptop/flan-t5-mctest", threads, {"test": MCTEST})
    compare_with_untrained("base/tuned")


def compare_with_untrained(name: str) -> None:
    if name != "base/untrained":
        readers.compare(f"{name}-paired", "test", MCTEST, name, "base/untrained")


ROWS = {
    "large/exact": partial(readers.evaluate, "large/exact", "dev", inputs.MIXED_DEV, f"{LARGE} --exact"),
    "large/int8": partial(readers.evaluate, "large/int8", "dev", inputs.MIXED_DEV, LARGE),
    "large/mctest": partial(on_mctest, "large/mctest", LARGE),
    **{
        f"large/{name}": partial(readers.evaluate, f"large/{name}", "test", data, LARGE)
        for name, data in FOR_LARGE.items()
    },
    **{f"base/{name}": partial(on_mctest, f"base/{name}", flags) for name, flags in UNTRAINED.items()},
    **{
        f"base/{name}": partial(commands.measure, f"base/{name}", f"reread eval {data} {BASE} --exact")
        for name, data in FOR_BASE.items()
    },
    "base/tuned": tuned,
}

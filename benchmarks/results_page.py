"""Fill the docs' tables of results and speeds from the records. A row with no record is left out.

python benchmarks/results_page.py [--check]
"""

import math
import re
import sys
from collections.abc import Iterator
from statistics import fmean

import forms
import records
import strategies
from records import Row

from reread.metrics.statistics import p_value

PAGES = [records.ROOT / "README.md", *sorted((records.ROOT / "docs").glob("*.md"))]
_TABLE = re.compile(r"(<!-- ([\w./-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def result(name: str) -> dict:
    return records.load(name)["result"]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def accuracy(scores: dict) -> str:
    return "{} ({} to {})".format(*map(percent, (scores["accuracy"], *scores["interval"])))


def gain(name: str) -> str:
    if not records.exists(name):
        return ""
    paired = result(name)
    points = (f"{100 * share:+.1f}" for share in (paired["difference"], *paired["interval"]))
    return "{} ({} to {}), {}".format(*points, p_value(paired["p"]))


def minutes(*names: str) -> str:
    return f"{sum(records.load(name)['processor seconds'] for name in names) / 60:.0f}"


def training_minutes(*readers: str) -> str:
    """With the precision, since bf16 is much faster."""
    if not (runs := [f"{reader}/train" for reader in readers if records.exists(f"{reader}/train")]):
        return ""
    precisions = {"bf16" if "bf16" in result(run)["hardware"] else "fp32" for run in runs}
    return f"{minutes(*runs)} in {' and '.join(sorted(precisions))}"


def rows_table() -> Iterator[Row]:
    titles = {
        "untrained": "untrained",
        "plain-0": "none",
        "plain-twice": "none, two models",
        "focus": "focus",
        "hl": "focus, HL",
        "bf": "focus, BF",
        "sa": "focus, SA",
        "all-three-0": "focus, SA, HL, BF",
        "all-three-twice": "the same, four models",
    }
    yield "Row", "Dev", "Test", "Against", "Gain on test", "Training, minutes"
    for row, title in titles.items():
        if records.exists(f"strategies/{row}/test"):
            base = next((second for first, second in strategies.PAIRS if first == row), None)
            paired = gain(f"strategies/{row}-against-{base}/test")
            dev, test = (result(f"strategies/{row}/{part}") for part in ("dev", "test"))
            against = titles[base] if paired else ""
            cost = training_minutes(*strategies.members(row))
            yield title, percent(dev["accuracy"]), accuracy(test), against, paired, cost


def seeds_table() -> Iterator[Row]:
    yield "Seed", "None", "Focus, SA, HL, BF", "Gain"
    names = {seed: f"strategies/all-three-{seed}-against-plain-{seed}/test" for seed in strategies.SEEDS}
    found = {seed: result(name) for seed, name in names.items() if records.exists(name)}
    for seed, paired in found.items():
        yield str(seed), accuracy(paired["second"]), accuracy(paired["first"]), gain(names[seed])
    if len(found) > 1:
        none, best = (fmean(own[side]["accuracy"] for own in found.values()) for side in ("second", "first"))
        yield "mean", percent(none), percent(best), f"{100 * (best - none):+.1f}"


def forms_table() -> Iterator[Row]:
    yield "Form", "Dev", "Log loss", "Training, minutes"
    for name in forms.JOBS:
        if records.exists(f"forms/{name}/dev"):
            dev, cost = records.load(f"forms/{name}/dev"), training_minutes(f"forms/{name}")
            yield f"`{name}`", accuracy(dev["result"]), f"{dev['loss']:.3f}", cost


def default_table() -> Iterator[Row]:
    sets = {
        "MC500": ("mctest", "mc500.test", "82.0", "1 story of 150"),
        "MC160": ("mctest", "mc160.test", "81.7", "9 stories of 60"),
        "RACE": ("race", None, "66.7", "its training split"),
        "SemEval-2018": ("semeval", None, "89.5", "its training split, and perhaps more"),
        "Story Cloze": ("story-cloze", None, "88.3", "its training split"),
        "MultiRC dev, F1a": ("multirc", None, "70.5", "its training split, and perhaps dev"),
    }

    def cells(name: str, group: str | None) -> Row:
        scores = result(name)["groups"][group] if group else result(name)
        return percent(scores["f1a"]) if "f1a" in scores else accuracy(scores), f"{scores['n']:,}"

    yield "Set", "Large, int8", "n", "Base, fp32", "n", "The paper's best", "Seen in instruction tuning"
    for title, (name, group, papers, seen) in sets.items():
        if records.exists(large := f"large/{name}/test"):
            base = "base/untrained/test" if group else f"base/{name}"
            yield title, *cells(large, group), *cells(base, group), papers, seen


def precision_table() -> Iterator[Row]:
    found = {name: records.load(f"large/{name}/dev") for name in ("exact", "int8")}
    rows = {name: record["log probabilities"] for name, record in found.items()}
    choices = {name: [row.index(max(row)) for row in own] for name, own in rows.items()}
    yield "Flan-T5-large", "Accuracy", "Mean probability of its choice", "Log loss", "Same choice as fp32"
    for name, title in (("exact", "fp32"), ("int8", "int8")):
        same = sum(map(int.__eq__, choices[name], choices["exact"]))
        sure = percent(fmean(math.exp(max(row)) for row in rows[name]))
        loss = f"{found[name]['loss']:.3f}"
        yield title, accuracy(found[name]["result"]), sure, loss, f"{same}/{len(rows[name])}"


def readers_table() -> Iterator[Row]:
    readers = {
        "Flan-T5-large, the default": ("large/mctest", "default", "reread", "3.1 GB"),
        "`--model google/flan-t5-base`": ("base/int8", "light", "reread", "1 GB"),
        "`--fast`: the same, skimming": ("base/fast", "light", "reread `--fast`", "1 GB"),
    }
    yield "Reader, untrained", "MC500 test (n = 600)", "Questions a second", "Download", "Memory"
    for title, (name, contest, row, download) in readers.items():
        if records.exists(f"{name}/test") and records.exists(f"speed/{contest}"):
            _, speed, _, peak, *_ = next(r for r in records.load(f"speed/{contest}")["table"] if r[0] == row)
            right = percent(result(f"{name}/test")["groups"]["mc500.test"]["accuracy"])
            yield title, f"{right}%", f"{float(speed):.1f}", download, f"{peak} GB"


def additions_table() -> Iterator[Row]:
    titles = {
        "untrained": "untrained, `--exact`",
        "int8": "int8",
        "fast": "`--fast`",
        "bf": "`--exact --strategies bf`",
        "tuned": "fine-tuned",
    }
    yield "Flan-T5-base", "MC500, n = 600", "MC160, n = 240", "Gain on all 840"
    for name, title in titles.items():
        if records.exists(test := f"base/{name}/test"):
            scores = (accuracy(result(test)["groups"][group]) for group in ("mc500.test", "mc160.test"))
            yield title, *scores, gain(f"base/{name}-paired/test")


def transfer_table() -> Iterator[Row]:
    titles = {"mctest": "MCTest", "openbookqa": "OpenBookQA", "arc": "ARC"}
    yield "Target", "n", "Alone", "After practice and RACE", "Gain", "Training on the target, minutes"
    for name, title in titles.items():
        if records.exists(paired := f"transfer/{name}-paired/test"):
            alone, after = (result(f"transfer/{name}-{start}/test") for start in ("alone", "after"))
            cost = training_minutes(f"transfer/{name}-after")
            yield title, f"{alone['n']:,}", accuracy(alone), accuracy(after), gain(paired), cost


def prompts_table() -> Iterator[Row]:
    yield "Wording", "Dev sets", "n", "Accuracy or F1a", "Log loss"
    found = [records.load(f"prompts/{path.stem}") for path in sorted((records.RECORDS / "prompts").iterdir())]
    for record in sorted(found, key=lambda record: len(record["result"]), reverse=True):
        words, sets = record["wording"], record["result"].values()
        options = words["options"].format(words["option"].format(label="A", text="…"))
        parts = (
            words["opening"],
            words["document"],
            "…",
            words["question"].format("…"),
            options,
            words["closing"],
        )
        sizes = [own["n"] for own in sets]
        score = fmean([own.get("f1a", own["accuracy"]) for own in sets], sizes)
        loss = f"{fmean([own['loss'] for own in sets], sizes):.3f}"
        yield (
            f"`{' '.join(filter(None, parts))}`",
            ", ".join(record["result"]),
            str(sum(sizes)),
            percent(score),
            loss,
        )


TABLES = {
    "rows": rows_table,
    "seeds": seeds_table,
    "forms": forms_table,
    "default": default_table,
    "precision": precision_table,
    "readers": readers_table,
    "additions": additions_table,
    "transfer": transfer_table,
    "prompts": prompts_table,
}


def fill(found: re.Match) -> str:
    """A marker names one of TABLES, or a record that holds its own table."""
    opening, name, closing = found.groups()
    table = TABLES[name]() if name in TABLES else records.load(name)["table"]
    return opening + records.markdown(table) + closing


if __name__ == "__main__":
    for page in PAGES:
        filled = _TABLE.sub(fill, page.read_text())
        if "--check" not in sys.argv:
            page.write_text(filled)
        elif filled != page.read_text():
            sys.exit(f"{page.name} does not match the records. Run benchmarks/results_page.py.")

"""The manual's tables that are made from several records, but for those of the GPT recipe."""

import math
from collections.abc import Iterator
from statistics import fmean

import ablation
import forms
import records
import scale
import strategies
import transfer
from cells import accuracy, gain, percent, result, training_minutes
from records import Row
from studies import Study


def gains(study: Study, row: str, part: str) -> str:
    """Over each row that this one is tested against."""
    names = {other: f"{study.paired(row, other)}/{part}" for first, other in study.pairs if first == row}
    return "<br>".join(f"`{other}`: {gain(name)}" for other, name in names.items())


def ablation_table() -> Iterator[Row]:
    titles = {
        "plain": "none",
        "hl": "HL by equation 2",
        "bf": "BF, two models",
        "hl-bf": "both, two models",
        "mutual": "`mutual` highlighting",
    }
    papers = {"plain": "52.0; two models, 54.0", "hl": "64.7", "hl-bf": "64.8"}
    yield "Row", "Strategies", "MC500 test", "Gain over", "The paper", "Training, minutes"
    study = ablation.STUDY
    for row, title in titles.items():
        test, cost = accuracy(result(f"ablation/{row}/test")), training_minutes(*study.readers_of(row))
        yield f"`{row}`", title, test, gains(study, row, "test"), papers.get(row, ""), cost


def strategies_table() -> Iterator[Row]:
    titles = {
        "untrained": "untrained",
        "plain-0": "none",
        "plain-twice": "none, two models",
        "focus": "focus",
        "hl-paper": "focus, HL by equation 2",
        "hl": "focus, `mutual`",
        "bf": "focus, BF",
        "sa": "focus, SA",
        "all-three-0": "focus, SA, `mutual`, BF",
        "all-three-twice": "the same, four models",
    }
    yield "Row", "Strategies", "Dev", "Test", "Gain on test over", "Training, minutes"
    study = strategies.STUDY
    for row, title in titles.items():
        dev, test = (result(f"strategies/{row}/{part}") for part in ("dev", "test"))
        scores = percent(dev["accuracy"]), accuracy(test), gains(study, row, "test")
        yield f"`{row}`", title, *scores, training_minutes(*study.readers_of(row))


def seeds_table() -> Iterator[Row]:
    yield "Seed N", "`plain-N`, one model", "`all-three-N`, two models"
    rows = [
        [result(f"strategies/{row}-{seed}/test") for row in ("plain", "all-three")]
        for seed in strategies.SEEDS
    ]
    for seed, scores in zip(strategies.SEEDS, rows, strict=True):
        yield str(seed), *map(accuracy, scores)
    yield "mean", *(percent(fmean(own["accuracy"] for own in column)) for column in zip(*rows, strict=True))


def transfer_table() -> Iterator[Row]:
    yield "Row: start and labels", "Dev", "Gain on dev over", "Test", "Gain on test over"
    study = transfer.STUDY
    for row in study.members:
        dev, test = (percent(result(f"transfer/{row}/{part}")["accuracy"]) for part in ("dev", "test"))
        yield f"`{row}`", dev, gains(study, row, "dev"), test, gains(study, row, "test")


def forms_table() -> Iterator[Row]:
    yield "Row", "Dev", "Log loss", "Training, minutes"
    for name in forms.ROWS:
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
        base = "base/untrained/test" if group else f"base/{name}"
        yield title, *cells(f"large/{name}/test", group), *cells(base, group), papers, seen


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
    yield "Row", "Flan-T5-base", "MC500, n = 600", "MC160, n = 240", "Gain on all 840"
    for name, title in titles.items():
        scores = (
            accuracy(result(f"base/{name}/test")["groups"][own]) for own in ("mc500.test", "mc160.test")
        )
        yield (
            f"`base/{name}`",
            title,
            *scores,
            "" if name == "untrained" else gain(f"base/{name}-paired/test"),
        )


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


def scale_table() -> Iterator[Row]:
    tables = [records.load(f"scale/{part}")["table"] for part in scale.PARTS]
    yield tables[0][0]
    yield from (row for table in tables for row in table[1:])


def headlines_table() -> Iterator[Row]:
    def cell(name: str, row: int, column: int) -> str:
        return records.load(name)["table"][row][column].split()[0]

    paired = result("strategies/all-three-0-against-plain-twice/test")
    plain, best = (percent(paired[side]["accuracy"]) for side in ("second", "first"))
    yield "Measured", "Result"
    yield (
        "[evidence](docs/evidence.md), on 150 of MultiRC's questions",
        f"for {cell('evidence/marked', 1, 1)}, its first sentence is one that the set's authors marked",
    )
    yield (
        "[`audit`](docs/checking.md#how-well-it-finds-flaws), with 5% of MC500's test keys changed",
        f"the top tenth of its list holds {cell('audit/keys', 1, 2)} of them",
    )
    yield (
        "[focus and the three strategies](docs/results.md#on-distilgpt2), on distilgpt2 and MC500",
        f"{best}% right against {plain}%, with two models each: {percent(paired['difference'])} points",
    )
    yield (
        "[training distilgpt2](docs/speed.md#training-and-scoring) with the LM loss",
        f"{float(cell('speed/training', 2, 2)):.0f} times the speed of `GPT2DoubleHeadsModel`",
    )


TABLES = {
    "headlines": headlines_table,
    "readers": readers_table,
    "ablation": ablation_table,
    "strategies": strategies_table,
    "seeds": seeds_table,
    "forms": forms_table,
    "transfer": transfer_table,
    "default": default_table,
    "precision": precision_table,
    "additions": additions_table,
    "prompts": prompts_table,
    "scale": scale_table,
}

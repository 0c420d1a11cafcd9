"""Auditing a keyed bank: what a person should check first, and why."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reread.auditing import flags
from reread.auditing.bias import Bias, biases
from reread.auditing.flags import FLAGS
from reread.auditing.inspection import Inspection, inspect
from reread.core.files import Fields
from reread.core.question import Answer, Question
from reread.metrics import choices as metrics
from reread.reader.reader import Reader
from reread.tasks import CHOICE

_NAMED = 10  # questions in a line of the summary
_OUT_OF_ITS_DEPTH = 0.7  # a reader that surely agrees with less than this share of the keys


@dataclass(frozen=True)
class Finding:
    question: Question
    answer: Answer
    reasons: Mapping[str, str]  # by flag
    place: str = ""  # such as "row 12"

    @property
    def key_probability(self) -> float:
        """Where several options may be right, that of the verdict on one which the reader doubts most."""
        key, chances = self.question.correct or (), self.answer.probabilities
        if not self.question.multiple:
            return chances[key[0]]
        return min(chance if index in key else 1 - chance for index, chance in enumerate(chances))

    @property
    def suggested(self) -> tuple[int, ...] | None:
        """The key that the reader would give, where this one looks wrong and another option is backed."""
        if "wrong_key" not in self.reasons or "no_right" in self.reasons:
            return None
        if not self.question.multiple:
            return self.answer.chosen
        return tuple(sorted({*(self.question.correct or ())} ^ {*flags.doubted(self.question, self.answer)}))

    @property
    def sentence(self) -> str | None:
        """The one that settles the reader's choice."""
        return next((item.text for item in self.answer.evidence if item.option in self.answer.chosen), None)

    @property
    def title(self) -> str:
        return self.place[:1].upper() + self.place[1:]

    @property
    def advice(self) -> str:
        key = self.suggested
        suggestion = "" if key is None else f"Suggested key: {flags.named(self.question, key) or 'none'}. "
        if self.sentence is None:
            return f"{suggestion}No sentence was found that settles it."
        lead = "The nearest sentence" if "no_right" in self.reasons else "The text says"
        return f"{suggestion}{lead}: {self.sentence}"

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "id": self.question.id,
            "place": self.place,
            "flags": list(self.reasons),
            "reasons": list(self.reasons.values()),
            "suggested_key": None if self.suggested is None else list(self.suggested),
            "sentence": self.sentence,
            "key_probability": self.key_probability,
            "chosen": list(self.answer.chosen),
            "probabilities": list(self.answer.probabilities),
        }
        if self.answer.undecided:
            record |= {"undecided": True, "warnings": list(self.answer.warnings)}
        return record


@dataclass(frozen=True)
class Audit:
    findings: Sequence[Finding]  # one for each question, the most suspect first
    agreement: Fields  # the reader's eval record on this bank
    biases: Sequence[Bias]

    @property
    def summary(self) -> list[str]:
        """In sentences. The first says how far the rest can be trusted."""
        trust = "A flag is a reason to look."
        if self.agreement["interval"][1] < _OUT_OF_ITS_DEPTH:
            trust = "That is few: see that the keys were read rightly, and try some flags before the rest."
        share, n = self.agreement["accuracy"], len(self.findings)
        places = {
            title: [f.place for f in self.findings if flag in f.reasons] for flag, title in FLAGS.items()
        }
        found = [f"{title}: {_listed(own)}." for title, own in places.items() if own]
        if unread := [finding.place for finding in self.findings if finding.answer.undecided]:
            found.append(f"The reader made no choice, so the key is not checked: {_listed(unread)}.")
        skews = [bias.sentence for bias in self.biases if bias.beyond_chance]
        return [
            f"The reader agrees with {share:.0%} of {'this key' if n == 1 else f'these {n:,} keys'}. {trust}",
            *(found or ["Nothing is flagged."]),
            *(skews or ["The keys show no bias beyond chance."]),
        ]


def audit(reader: Reader, questions: Iterable[Question]) -> Audit:
    """Rank keyed questions by what a person should check first. See docs/checking.md."""
    questions = auditable(reader, list(questions))
    return assemble(questions, inspect(reader, questions))


def auditable(reader: Reader, questions: list[Question]) -> list[Question]:
    reader.require_questions("An audit")
    return CHOICE.keyed(reader.checked(questions))


def assemble(questions: Sequence[Question], inspections: Iterable[Inspection]) -> Audit:
    inspections = list(inspections)
    answers = (inspection.answer for inspection in inspections)
    where = flags.places(questions)
    reasons = map(flags.reasons, questions, inspections, flags.by_rule(questions, where))
    findings = list(map(Finding, questions, answers, reasons, where))
    agreement = metrics.score(questions, [finding.answer.chosen for finding in findings])
    return Audit(sorted(findings, key=rank), agreement, biases(questions))


def rank(finding: Finding) -> tuple[float, float]:
    """A key that the reader does not choose comes next after those that it is sure are wrong."""
    first = min(map(list(FLAGS).index, finding.reasons), default=len(FLAGS))
    if first and finding.answer.chosen != finding.question.correct:
        return 0.5, finding.key_probability
    return first, finding.key_probability


def _listed(places: Sequence[str]) -> str:
    return ", ".join(places[:_NAMED]) + f" and {len(places) - _NAMED:,} more" * (len(places) > _NAMED)

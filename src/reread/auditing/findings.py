"""Auditing a keyed bank: what a person should check first, and why."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from reread.auditing.bias import Bias, biases
from reread.auditing.inspection import Inspection, inspect
from reread.core.errors import excerpt
from reread.core.files import Fields
from reread.core.question import Answer, Question, letters
from reread.metrics import choices as metrics
from reread.reader.reader import Reader
from reread.tasks import CHOICE
from reread.text.words import comparable

# Chosen on MC500 dev: see docs/checking.md.
KEY_BELOW = 0.15  # the key looks wrong if it has less than this, and another option more than the next
OTHER_ABOVE = 0.5
BOTH_ABOVE = 0.8
BLIND_ABOVE = 0.95

# In the order in which they rank.
FLAGS = {
    "wrong_key": "The key looks wrong",
    "repeated_options": "Options repeat",
    "repeated_question": "The question repeats",
    "two_right": "Two options look right",
    "no_passage_needed": "The passage is not needed",
}


@dataclass(frozen=True)
class Finding:
    question: Question
    answer: Answer
    reasons: Mapping[str, str]  # by flag

    @property
    def key_probability(self) -> float:
        """Where several options may be right, that of the verdict on one which the reader doubts most."""
        key, chances = self.question.correct or (), self.answer.probabilities
        if not self.question.multiple:
            return chances[key[0]]
        return min(chance if index in key else 1 - chance for index, chance in enumerate(chances))

    def to_record(self) -> dict[str, Any]:
        return {
            "id": self.question.id,
            "flags": list(self.reasons),
            "reasons": list(self.reasons.values()),
            "key_probability": self.key_probability,
            "chosen": list(self.answer.chosen),
            "probabilities": list(self.answer.probabilities),
        }


@dataclass(frozen=True)
class Audit:
    findings: Sequence[Finding]  # one for each question, the most suspect first
    agreement: Fields  # the reader's eval record on this bank
    biases: Sequence[Bias]

    @property
    def summary(self) -> list[str]:
        """In sentences. The first says how far the rest can be trusted."""
        n, share = len(self.findings), self.agreement["accuracy"]
        trust = (
            "It makes mistakes of its own"
            if share >= 0.8
            else "So most of its doubts may be its own mistakes"
        )
        lines = [
            f"The reader agrees with {share:.0%} of these {n:,} keys. {trust}: a flag is a reason to look."
        ]
        counts = {title: sum(flag in f.reasons for f in self.findings) for flag, title in FLAGS.items()}
        lines += [f"{title}: {count:,}." for title, count in counts.items() if count] or [
            "Nothing is flagged."
        ]
        lines += [
            f"Bias: {bias.share:.0%} of the keys are {bias.trait}; chance gives {bias.expected:.0%}."
            for bias in self.biases
            if bias.beyond_chance
        ] or ["The keys' positions and lengths show no bias beyond chance."]
        return lines


def audit(reader: Reader, questions: Iterable[Question]) -> Audit:
    """Rank keyed questions by what a person should check first. See docs/checking.md."""
    questions = auditable(reader, list(questions))
    return assemble(questions, inspect(reader, questions))


def auditable(reader: Reader, questions: list[Question]) -> list[Question]:
    reader.require_questions("An audit")
    return CHOICE.keyed(reader.checked(questions))


def assemble(questions: Sequence[Question], inspections: Iterable[Inspection]) -> Audit:
    findings = []
    for question, found, repeats in zip(questions, inspections, _repeats(questions), strict=True):
        reasons = {
            "wrong_key": _wrong_key(question, found.answer),
            "repeated_options": _repeated_options(question),
            "repeated_question": repeats,
        }
        if found.rival is not None and (found.both or 0) >= BOTH_ABOVE and not reasons["repeated_options"]:
            pair = _named(question, [*(question.correct or ()), found.rival])
            reasons["two_right"] = f"Asked about each alone, the reader takes both {pair} to be right."
        if (found.blind or 0) >= BLIND_ABOVE:
            reasons["no_passage_needed"] = (
                f"With no passage, the reader still gives the key {found.blind:.0%}."
            )
        findings.append(Finding(question, found.answer, {flag: why for flag, why in reasons.items() if why}))
    agreement = metrics.score(questions, [finding.answer.chosen for finding in findings])
    return Audit(sorted(findings, key=_rank), agreement, biases(questions))


def _rank(finding: Finding) -> tuple[int, float]:
    return min(map(list(FLAGS).index, finding.reasons), default=len(FLAGS)), finding.key_probability


def _wrong_key(question: Question, answer: Answer) -> str | None:
    key, chances = question.correct or (), answer.probabilities
    if question.multiple:
        doubted = [i for i, chance in enumerate(chances) if (chance if i in key else 1 - chance) < KEY_BELOW]
        return (
            f"The reader is sure that the key is wrong about {_named(question, doubted)}."
            if doubted
            else None
        )
    chosen = answer.chosen[0]
    is_twin = comparable(question.options[chosen]) == comparable(question.options[key[0]])
    if chances[key[0]] >= KEY_BELOW or chances[chosen] < OTHER_ABOVE or is_twin:
        return None
    return (
        f"The key is {_named(question, key)}, which the reader gives {chances[key[0]]:.0%}. "
        f"It gives {chances[chosen]:.0%} to {_named(question, [chosen])}."
    )


def _repeated_options(question: Question) -> str | None:
    texts = list(map(comparable, question.options))
    pairs = [pair for pair in combinations(range(len(texts)), 2) if texts[pair[0]] == texts[pair[1]] != ""]
    return f"Options {_named(question, pairs[0])} are the same." if pairs else None


def _repeats(questions: Sequence[Question]) -> Iterator[str | None]:
    """The same words on the same passage, with the same options or the same right answer."""
    first: dict[object, tuple[Question, frozenset[str]]] = {}
    for question in questions:
        asked = hash((comparable(question.passage), comparable(question.question)))
        options = list(map(comparable, question.options))
        key = frozenset(options[index] for index in question.correct or ())
        names = [(asked, "options", frozenset(options))] + [(asked, "key", key)] * bool(key)
        earlier, its_key = next((first[name] for name in names if name in first), (None, key))
        conflict = ", with another key" * (its_key != key)
        yield f"It repeats question {excerpt(earlier.id)}{conflict}." if earlier else None
        for name in names:
            first.setdefault(name, (question, key))


def _named(question: Question, options: Iterable[int]) -> str:
    return " and ".join(letters(question)[index] for index in options)

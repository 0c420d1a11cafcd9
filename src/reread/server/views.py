"""A job's questions as the page lists them: each as a card with its findings, the worst first."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

from reread.auditing import flags
from reread.auditing.findings import Finding, rank
from reread.core.files import Fields
from reread.core.question import Question, letters
from reread.outputs.explanation import abstention, chosen_evidence, extra_columns, passage_around
from reread.server.job import Item, Job, Rank

Show = Literal["findings", "all"]

_PAGE_SIZE = 10

# These sort before and after the ranks of an audit's findings. Items store them.
_BAD_ROW: Rank = (-2.0,)
_NO_KEY: Rank = (-1.0,)
_NOTHING_FOUND: Rank = (99.0,)

_PLAIN_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")


@dataclass(frozen=True)
class _RuleFlags:
    """What the audit's rules found in each item, and the fields in which they found it."""

    fields: dict[int, Fields]
    reasons: dict[int, dict[str, str]]


# Rules look at the whole bank, so they are applied again only when a question has changed.
_latest_rule_flags: WeakKeyDictionary[Job, _RuleFlags] = WeakKeyDictionary()


class JobView:
    """A snapshot of a job's questions and findings, for the page. Its dicts are by the items' numbers."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._items = list(job.items)

    def listing(self, show: Show, start: int, search: str) -> dict[str, object]:
        """A page of the cards that match, from `start`, with counts over the whole job."""
        ranks = {number: self.rank(number) for number in self._order}
        unresolved = {
            number
            for number in self._order
            if ranks[number] != _NOTHING_FOUND and self._items[number].now.mark in ("", "edited")
        }
        listed = self._order
        if show == "findings" and self._job.kind != "quiz":
            positions = {number: self._items[number].rank or ranks[number] for number in listed}
            flagged = [
                number for number in listed if positions[number] != _NOTHING_FOUND or number in unresolved
            ]
            listed = sorted(flagged, key=lambda number: positions[number])
        words = _search_form(search).split()
        if words:
            listed = [number for number in listed if _has_all(self._items[number], words)]
        start_of_last_page = max(0, len(listed) - 1) // _PAGE_SIZE * _PAGE_SIZE
        start = min(start, start_of_last_page)
        return {
            "start": start,
            "size": _PAGE_SIZE,
            "listed": len(listed),
            "cards": [self._card(number) for number in listed[start : start + _PAGE_SIZE]],
            "counts": self._counts() | {"open": len(unresolved)},
        }

    def rank(self, number: int) -> Rank:
        version = self._items[number].now
        if version.problem:
            return _BAD_ROW
        if version.fields["correct"] is None:
            return _NO_KEY
        finding = self._findings.get(number)
        if finding and (finding.reasons or _is_only_doubted(finding)):
            return rank(finding)
        return _NOTHING_FOUND

    def suggested_key(self, number: int) -> Sequence[int] | None:
        """The audit's suggestion, or the reader's choice where there is no key or it doubts the key."""
        result = self._items[number].now.result
        if result is None or number not in self._questions:
            return None
        finding = self._findings.get(number)
        if finding is None or _is_only_doubted(finding):
            return result.answer.chosen or None
        return finding.suggested

    @cached_property
    def _questions(self) -> dict[int, Question]:
        return {number: item.question for number, item in enumerate(self._items) if item.question}

    @cached_property
    def _order(self) -> list[int]:
        """The items' numbers in the order of the file, or for a quiz in that of its text."""
        numbers = list(range(len(self._items)))
        if self._job.kind == "quiz":
            numbers.sort(key=lambda number: self._items[number].now.fields["meta"]["offset"])
        return numbers

    @cached_property
    def _places(self) -> dict[int, str]:
        numbers = [number for number in self._order if number in self._questions]
        return {
            number: self._items[number].place or f"question {position}"
            for position, number in enumerate(numbers, 1)
        }

    @cached_property
    def _findings(self) -> dict[int, Finding]:
        """A finding for each question that has a key and has been read."""
        by_rule = self._rule_flags().reasons
        findings = {}
        for number, question in self._questions.items():
            result = self._items[number].now.result
            if result and question.correct is not None:
                reasons = flags.reasons(question, result, by_rule[number])
                findings[number] = Finding(question, result.answer, reasons, self._places[number])
        return findings

    def _rule_flags(self) -> _RuleFlags:
        fields = {number: self._items[number].now.fields for number in self._questions}
        latest = _latest_rule_flags.get(self._job)
        if latest is None or latest.fields != fields:
            places = [self._places[number] for number in self._questions]
            reasons = flags.by_rule(list(self._questions.values()), places)
            latest = _RuleFlags(fields, dict(zip(self._questions, reasons, strict=True)))
            _latest_rule_flags[self._job] = latest
        return latest

    def _counts(self) -> dict[str, int]:
        questions = self._questions.values()
        versions = [item.now for item in self._items]
        return {
            "questions": len(questions),
            "passages": len({question.passage for question in questions if question.passage}),
            "no_passage": sum(1 for question in questions if not question.passage.strip()),
            "no_key": sum(1 for question in questions if question.correct is None),
            "bad": sum(1 for version in versions if version.problem and version.mark != "dropped"),
            "edited": sum(1 for version in versions if version.mark == "edited"),
        }

    def _card(self, number: int) -> dict[str, object]:
        """One item, as static/item.js draws it."""
        item = self._items[number]
        fields = item.now.fields
        passage, span = passage_around(fields["passage"], _settling_sentence(item))
        probabilities = None
        if item.now.result:
            probabilities = [round(probability, 3) for probability in item.now.result.answer.probabilities]
        is_edited_and_unread = bool(item.question and item.before and not item.now.result)
        return {
            **{name: fields[name] for name in ("question", "options", "correct", "multiple")},
            "number": number,
            "place": self._places.get(number, item.place),
            "letters": letters(item.question) if item.question else string.ascii_uppercase,
            "passage": passage,
            "is_whole": passage == fields["passage"],
            "span": span,
            "columns": extra_columns(fields),
            "probabilities": probabilities,
            "reasons": [{"title": title, "text": text} for title, text in self._reasons(number)],
            "suggested": self.suggested_key(number),
            "mark": item.now.mark,
            "can_undo": bool(item.before),
            "is_bad": bool(item.now.problem),
            "is_due": is_edited_and_unread and self._job.state != "review",
        }

    def _reasons(self, number: int) -> list[tuple[str, str]]:
        """Why an item should be looked at, as pairs of a title and a sentence."""
        version = self._items[number].now
        if version.problem:
            return [("This could not be read", version.problem)]
        if version.fields["correct"] is None:
            return [("It has no key", "Choose the right option.")]
        finding = self._findings.get(number)
        if finding is None:
            return []
        if not _is_only_doubted(finding):
            return [(flags.FLAGS[flag], text) for flag, text in finding.reasons.items()]
        if finding.answer.undecided:
            return [("The key is not checked", str(abstention(finding.answer)))]
        chosen = flags.named(finding.question, finding.answer.chosen) or "none"
        return [("The reader is unsure of the key", f"It leans to {chosen}, and may well be wrong.")]


def _is_only_doubted(finding: Finding) -> bool:
    """Whether the reader did not choose the key, though the audit raised no flag."""
    return not finding.reasons and finding.answer.chosen != finding.question.correct


def _settling_sentence(item: Item) -> str:
    if item.now.result is None:
        return str(item.now.fields["meta"].get("feedback", ""))  # a quiz's question comes with it
    evidence = chosen_evidence(item.now.result.answer)
    return evidence[0].text if evidence else ""


def _has_all(item: Item, words: Sequence[str]) -> bool:
    fields = item.now.fields
    cells = map(str, fields["meta"].get("columns", {}).values())
    texts = [item.place, fields["passage"], fields["question"], *fields["options"], *cells]
    searched = _search_form(" ".join(texts))
    return all(word in searched for word in words)


def _search_form(text: str) -> str:
    return text.casefold().translate(_PLAIN_QUOTES)

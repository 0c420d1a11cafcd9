"""A job as the page shows it: its findings, the worst first."""

import string
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

from reread.auditing import flags
from reread.auditing.bias import biases
from reread.auditing.findings import Finding, rank
from reread.core.question import letters
from reread.outputs.explanation import abstention, around, own_columns, search_form
from reread.server.job import Item, Job

Show = Literal["findings", "all"]

PAGE = 10
_UNREAD, _KEYLESS, _CLEAN = (-2.0,), (-1.0,), (99.0,)

# Rules look at the whole bank, so they are applied again only when a question has changed.
_by_rule: WeakKeyDictionary[Job, tuple[list[object], dict[int, dict[str, str]]]] = WeakKeyDictionary()


class JobView:
    """Of the items as they are when it is made."""

    def __init__(self, job: Job) -> None:
        self.job, self.items = job, list(job.items)
        self.questions = {number: item.question for number, item in enumerate(self.items) if item.question}
        self.order: Sequence[int] = range(len(self.items))
        if job.kind == "quiz":
            self.order = sorted(
                self.order, key=lambda number: self.items[number].now.fields["meta"]["offset"]
            )
        in_turn = enumerate((number for number in self.order if number in self.questions), 1)
        self.places = {number: self.items[number].place or f"question {place}" for place, number in in_turn}

    @cached_property
    def findings(self) -> dict[int, Finding]:
        """For those that have a key, and have been read."""
        asked: list[object] = [self.items[number].now.fields for number in self.questions]
        known, by_rule = _by_rule.get(self.job, ([], {}))
        if known != asked or by_rule.keys() != self.questions.keys():
            found = flags.by_rule(
                list(self.questions.values()), [self.places[number] for number in self.questions]
            )
            _by_rule[self.job] = asked, (by_rule := dict(zip(self.questions, found, strict=True)))
        return {
            number: Finding(
                own, result.answer, flags.reasons(own, result, by_rule[number]), self.places[number]
            )
            for number, own in self.questions.items()
            if (result := self.items[number].now.result) and own.correct is not None
        }

    def rank(self, number: int) -> tuple[float, ...]:
        item = self.items[number]
        if item.now.problem:
            return _UNREAD
        if item.now.fields["correct"] is None:
            return _KEYLESS
        finding = self.findings.get(number)
        return rank(finding) if finding and (finding.reasons or self._disagrees(number)) else _CLEAN

    def suggested(self, number: int) -> Sequence[int] | None:
        result = self.items[number].now.result
        if result and number in self.questions and (number not in self.findings or self._disagrees(number)):
            return result.answer.chosen or None
        return self.findings[number].suggested if number in self.findings else None

    def view(self, show: Show, start: int, search: str) -> dict[str, Any]:
        job, ranks = self.job, {number: self.rank(number) for number in self.order}
        open_ = {n for n in self.order if ranks[n] != _CLEAN and self.items[n].now.mark in ("", "edited")}
        listed = list(self.order)
        if show == "findings" and job.kind != "quiz":
            ranks = {number: self.items[number].rank or own for number, own in ranks.items()}
            listed = sorted((n for n in listed if ranks[n] != _CLEAN or n in open_), key=ranks.__getitem__)
        if wanted := search_form(search).split():
            listed = [n for n in listed if all(word in self._searched(n) for word in wanted)]
        start = min(start, max(0, len(listed) - 1) // PAGE * PAGE)
        questions = self.questions.values()
        counts = {
            "questions": len(questions),
            "passages": len({own.passage for own in questions} - {""}),
            "no_passage": sum(not own.passage.strip() for own in questions),
            "no_key": sum(own.correct is None for own in questions),
            "bad": sum(bool(item.now.problem) and item.now.mark != "dropped" for item in self.items),
            "open": len(open_),
            "edited": sum(item.now.mark == "edited" for item in self.items),
        }
        page = {
            "start": start,
            "size": PAGE,
            "listed": len(listed),
            "cards": list(map(self._card, listed[start:][:PAGE])),
        }
        own = {"messages": job.messages + self._skews(), "settings": job.settings, "reading": job.reading}
        return (
            summary(job)
            | job.progress
            | own
            | page
            | {"counts": counts, "is_busy": job.state == "running" or bool(job.due())}
        )

    def _disagrees(self, number: int) -> bool:
        finding = self.findings[number]
        return not finding.reasons and finding.answer.chosen != finding.question.correct

    def _skews(self) -> list[str]:
        keyed = [own for own in self.questions.values() if own.correct]
        found = biases(keyed) if self.job.state == "finished" and self.job.kind != "quiz" else []
        return [own.sentence for own in found if own.beyond_chance]

    def _searched(self, number: int) -> str:
        fields = self.items[number].now.fields
        texts = [self.items[number].place, fields["passage"], fields["question"], *fields["options"]]
        return search_form(" ".join([*texts, *map(str, fields["meta"].get("columns", {}).values())]))

    def _card(self, number: int) -> dict[str, Any]:
        item, question = self.items[number], self.questions.get(number)
        fields, answer = item.now.fields, item.now.result.answer if item.now.result else None
        passage, span = around(fields["passage"], _settling(item))
        return {
            **{name: fields[name] for name in ("question", "options", "correct", "multiple")},
            "number": number,
            "place": self.places.get(number, item.place),
            "letters": letters(question) if question else string.ascii_uppercase,
            "passage": passage,
            "is_whole": passage == fields["passage"],
            "span": span,
            "columns": own_columns(fields),
            "probabilities": answer and [round(own, 3) for own in answer.probabilities],
            "reasons": [{"title": title, "text": text} for title, text in self._reasons(number)],
            "suggested": self.suggested(number),
            "mark": item.now.mark,
            "can_undo": bool(item.before),
            "is_bad": bool(item.now.problem),
            "is_due": bool(question and not answer and item.before and self.job.state != "review"),
        }

    def _reasons(self, number: int) -> list[tuple[str, str]]:
        now = self.items[number].now
        if now.problem:
            return [("This could not be read", now.problem)]
        if now.fields["correct"] is None:
            return [("It has no key", "Choose the right option.")]
        if number not in self.findings:
            return []
        finding = self.findings[number]
        if self._disagrees(number):
            if finding.answer.undecided:
                return [("The key is not checked", str(abstention(finding.answer)))]
            chosen = flags.named(finding.question, finding.answer.chosen) or "none"
            return [("The reader is unsure of the key", f"It leans to {chosen}, and may well be wrong.")]
        return [(flags.FLAGS[flag], text) for flag, text in finding.reasons.items()]


def summary(job: Job) -> dict[str, Any]:
    own = {name: getattr(job, name) for name in ("id", "kind", "name", "created", "state")}
    return own | {"revision": str(job.revision)}


def _settling(item: Item) -> str:
    if result := item.now.result:
        return next((own.text for own in result.answer.evidence if own.option in result.answer.chosen), "")
    return str(item.now.fields["meta"].get("feedback", ""))

"""Self-contained HTML reports of answers, of a score, and of an audit."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from reread.auditing.findings import FLAGS, Audit, Finding
from reread.core.choosing import confidence
from reread.core.question import Answer, Question
from reread.metrics import choices as metrics
from reread.metrics.calibration import calibration_error, reliability
from reread.metrics.plots import Panel, plot
from reread.metrics.question_types import TYPES, question_type
from reread.outputs.explanation import EVIDENCE_NOTE, explain
from reread.outputs.templates import page

_CONFIDENT = 0.9
_WRONG, _SURE_AND_WRONG = "Not the key", "Confident mistakes"


def answer_report(questions: Sequence[Question], answers: Iterable[Answer], title: str) -> str:
    cards = [_card(question, answer) for question, answer in zip(questions, answers, strict=True)]
    return _report("answers.html", f"Answers to {title}", cards)


def eval_report(questions: Sequence[Question], found: Iterable[Answer], title: str) -> str:
    """Its questions start with the mistakes, the most confident first."""
    answers = list(found)
    choices = [None if answer.undecided else answer.chosen for answer in answers]
    right = metrics.marks(questions, choices)
    sure = [
        0 if a.abstained or a.undecided else confidence(q, a.probabilities)
        for q, a in zip(questions, answers, strict=True)
    ]
    typed = [replace(question, group=question_type(question.question)) for question in questions]
    cards = []
    for index in sorted(range(len(questions)), key=lambda i: (right[i], 0 if right[i] else -sure[i])):
        mistake = [_SURE_AND_WRONG] * (not right[index] and sure[index] >= _CONFIDENT)
        cards.append(_card(questions[index], answers[index], [*mistake, f"Type: {typed[index].group}"]))
    by_type, bins = metrics.score(typed, choices)["groups"], reliability(sure, right)
    line, ideal = [(found.confidence, found.accuracy) for found in bins], [(0.0, 0.0), (1.0, 1.0)]
    panel = Panel("Share right", "probability given to the choice", {"this reader": line}, {"ideal": ideal})
    return _report(
        "eval.html",
        f"Score on {title}",
        cards,
        score=metrics.score_answers(questions, answers),
        by_type={name: by_type[name] for name in TYPES if name in by_type},
        bins=bins,
        error=calibration_error(bins),
        plot=b64encode(plot([panel]).encode()).decode(),
        confident=_CONFIDENT,
        mistakes=sum(_SURE_AND_WRONG in card["tags"] for card in cards),
    )


def audit_report(audit: Audit, title: str) -> str:
    cards = [
        _card(finding.question, finding.answer, [FLAGS[flag] for flag in finding.reasons])
        | {"place": finding.title, "reasons": _alerts(finding)}
        for finding in audit.findings
    ]
    return _report("audit.html", f"Audit of {title}", cards, audit=audit)


def _alerts(finding: Finding) -> list[str]:
    reasons = [f"{FLAGS[flag]}. {reason}" for flag, reason in finding.reasons.items()]
    return [*reasons, finding.advice] if reasons else []


def _card(question: Question, answer: Answer, tags: Sequence[str] = ()) -> dict[str, Any]:
    card = explain(question, answer)
    own = ["Abstained"] if answer.abstained else [_WRONG] * (question.correct not in (None, answer.chosen))
    own = ["No choice"] if answer.undecided else own
    own += ["Readings disagree"] * bool(card["disagreement"])
    own += [f"Group: {question.group}"] * bool(question.group)
    place = " of ".join(
        filter(None, [f"Row {question.meta.get('row')}", str(question.meta.get("sheet", ""))])
    )
    return card | {"tags": [*tags, *own], "place": place if "row" in question.meta else ""}


def _report(template: str, title: str, cards: Sequence[dict[str, Any]], **values: Any) -> str:
    """The page draws a few questions at a time, from data that holds each passage once."""
    numbers = {text: number for number, text in enumerate(dict.fromkeys(card["passage"] for card in cards))}
    data = {
        "passages": list(numbers),
        "cards": [card | {"passage": numbers[card["passage"]]} for card in cards],
    }
    return page(
        template, ["dom.js", "card.js", "report.js"], title=title, data=data, note=EVIDENCE_NOTE, **values
    )

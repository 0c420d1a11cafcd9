"""Answers, scores, audits and quizzes for a person to read."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from reread.core.example import Example, Prediction
from reread.core.files import Fields
from reread.core.question import Answer, Question, letters
from reread.metrics.statistics import verdict
from reread.outputs.explanation import FOUND_BY, NO_EVIDENCE, abstention, disagreement
from reread.strategies.highlighting import Mark, highlight, wanted_words
from reread.text.sentences import split_sentences

if TYPE_CHECKING:
    from reread.auditing.findings import Audit

_BAR = 10  # characters

# Colour on a terminal, and brackets where there is none.
_STYLES = {Mark.MATCH: ("bold cyan", "[", "]"), Mark.OPTION: ("bold yellow", "{", "}")}


def show_answer(question: Question, answer: Answer, *, with_id: bool = False, why: bool = False) -> None:
    """`why` adds the passage, and the evidence of the options that were not chosen."""
    console, labels = Console(soft_wrap=True), letters(question)
    if why and question.passage.strip():
        console.print(Text.assemble(*_highlighted(question, question.passage, answer.chosen, console), "\n"))
    console.print(Text(_printable(f"{question.id}: " * with_id + question.question), "bold"))
    for index, (option, chance) in enumerate(zip(question.options, answer.probabilities, strict=True)):
        chosen, is_key = index in answer.chosen, index in (question.correct or ())
        bar = ("█" * round(_BAR * chance)).ljust(_BAR, "░")
        line = f"{'>' if chosen else ' '} {labels[index]}  {bar} {chance:4.0%}  {_printable(option)}"
        console.print(Text(line + "  (key)" * is_key, "green" if chosen else ""))
    for note in filter(None, (abstention(answer), disagreement(question, answer))):
        console.print(Text(note, "yellow"))
    if not (abstention(answer) or any(item.option in answer.chosen for item in answer.evidence)):
        console.print(Text(NO_EVIDENCE, "yellow"))
    shown = [item for item in answer.evidence if why or item.option in answer.chosen]
    if shown:
        asked, offered = _marked("question", Mark.MATCH, console), _marked("option", Mark.OPTION, console)
        heading = f"Evidence, by {FOUND_BY[answer.evidence_by]} (words of the ", asked, " and the ", offered
        console.print(Text.assemble(*heading, " are marked):"))
    for item in shown:
        source = Text(f"  ({_printable(item.source)})" if item.source else "", "dim")
        sentence = _highlighted(question, item.text, [item.option], console)
        console.print(Text.assemble(f"  {labels[item.option]} {item.weight:4.0%}  ", *sentence, source))


def audit_lines(audit: "Audit", *, in_full: bool) -> Iterator[str]:
    yield from map(_printable, audit.summary)
    for finding in (finding for finding in audit.findings if in_full and finding.reasons):
        yield ""
        yield from _question_lines(finding.question, f"{finding.title}: ")
        yield from (f"  ! {_printable(reason)}" for reason in finding.reasons.values())
        yield f"  {_printable(finding.advice)}"


def quiz_lines(questions: Sequence[Question]) -> Iterator[str]:
    for number, question in enumerate(questions, 1):
        yield from [""] * (number > 1)
        yield from _question_lines(question, f"{number}. ")
        yield f"  The text says: {_printable(question.meta['feedback'])}"


def _question_lines(question: Question, prefix: str) -> Iterator[str]:
    yield _printable(prefix + question.question)
    for index, (label, option) in enumerate(zip(letters(question), question.options, strict=False)):
        yield f"  {label}  {_printable(option)}" + "  (key)" * (index in (question.correct or ()))


def score_lines(record: Fields) -> str:
    groups = record.get("groups", {})
    width = max(map(len, groups), default=0)
    lines = [f"  {_printable(name):{width}}  {_scores(own)}" for name, own in groups.items()]
    if "undecided" in record:
        lines.append(f"no choice was made on {record['undecided']}, which count as wrong")
    if "coverage" in record:
        rest = f"; on the rest, {_scores(record['answered'])}" if record["answered"] else ""
        lines.append(f"coverage {record['coverage']:.3f}{rest}")
    return "\n".join([_scores(record), *lines])


def comparison_lines(record: Fields, files: Sequence[Path]) -> str:
    names = [_printable(str(file)) for file in files]
    width = max(map(len, names))
    low, high = record["interval"]
    return "\n".join(
        [
            f"{names[0]:{width}}  {_scores(record['first'])}",
            f"{names[1]:{width}}  {_scores(record['second'])}",
            f"Only the first has {record['only_first']} right, and only the second {record['only_second']}.",
            f"The difference in accuracy is {record['difference']:+.3f} "
            f"(95% interval {low:+.3f} to {high:+.3f}): {verdict(record['p'])}.",
        ]
    )


def prediction_line(example: Example, prediction: Prediction, *, with_id: bool) -> str:
    label = prediction.label
    said = f"{label} ({prediction.probabilities[label]:.0%})" if isinstance(label, str) else f"{label:.3g}"
    texts = " | ".join(filter(None, (example.text, example.second)))
    return _printable(f"{example.id}: {said}: {shorten(texts, 80)}" if with_id else said)


def _scores(record: Fields) -> str:
    low, high = record["interval"]
    noise = f"(95% interval {low:.3f} to {high:.3f}, n = {record['n']})"
    if "pearson" in record:
        return f"Pearson {record['pearson']:.3f}  {noise}  RMSE {record['rmse']:.3f}"
    if "f1a" in record:
        return f"F1m {record['f1m']:.6f}  F1a {record['f1a']:.6f}  EM0 {record['accuracy']:.6f}  {noise}"
    line = f"accuracy {record['accuracy']:.3f}  {noise}"
    if "matthews" in record:
        f1 = "mean F1" if record["f1_of"] is None else f"F1 of {record['f1_of']!r}"
        line += (
            f"  {f1} {record['f1']:.3f}  Matthews {record['matthews']:.3f}  majority {record['majority']:.3f}"
        )
    return line


def _highlighted(question: Question, text: str, options: Sequence[int], console: Console) -> Iterator[Text]:
    wanted = wanted_words("separate", question.question, [question.options[index] for index in options])
    text, done = _printable(text), 0
    for sentence in split_sentences(text):
        for word in sentence.words:
            if (mark := highlight(word, wanted)) in _STYLES:
                start, end = sentence.start + word.start, sentence.start + word.end
                yield Text(text[done:start]) + _marked(text[start:end], mark, console)
                done = end
    yield Text(text[done:])


def _marked(word: str, mark: Mark, console: Console) -> Text:
    style, left, right = _STYLES[mark]
    return (
        Text.assemble((word, style))
        if console.color_system and not console.no_color
        else Text(left + word + right)
    )


def _printable(text: str) -> str:
    """On one line, and with no control character that a terminal would obey."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+", " ", text).strip()

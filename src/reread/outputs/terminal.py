"""Answers and scores for a person to read."""

import re
from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import Any

from rich.console import Console
from rich.text import Text

from reread.example import Example, Prediction
from reread.outputs.spreadsheet import letters
from reread.question import Answer, Evidence, Question
from reread.strategies.highlighting import Mark, highlight, wanted_words
from reread.text.words import words

# Colour on a terminal, and brackets where there is none.
_STYLES = {Mark.MATCH: ("bold cyan", "[", "]"), Mark.OPTION: ("bold yellow", "{", "}")}


def show_answer(question: Question, answer: Answer, *, with_id: bool = False) -> None:
    console = Console(soft_wrap=True)
    console.print(Text(_printable(f"{question.id}: " * with_id + question.question), "bold"))
    for index, (label, option) in enumerate(zip(letters(question), question.options, strict=False)):
        chosen, is_key = index in answer.chosen, index in (question.correct or ())
        line = f"{'>' if chosen else ' '} {label}  {answer.probabilities[index]:4.0%}  {_printable(option)}"
        console.print(Text(line + "  (key)" * is_key, "green" if chosen else ""))
    shown = {(item.source, item.start): item for item in answer.evidence if item.option in answer.chosen}
    if shown:
        asked, answered = _marked("question", Mark.MATCH, console), _marked("answer", Mark.OPTION, console)
        console.print(Text.assemble("Evidence, with words of the ", asked, " and of the ", answered, ":"))
    for item in shown.values():
        console.print(Text.assemble("  ", *_highlighted(question, item, console)))


def score_lines(record: Mapping[str, Any]) -> str:
    groups = record.get("groups", {})
    width = max(map(len, groups), default=0)
    lines = [f"  {_printable(name):{width}}  {_scores(own)}" for name, own in groups.items()]
    return "\n".join([_scores(record), *lines])


def prediction_line(example: Example, prediction: Prediction, *, with_id: bool) -> str:
    label = prediction.label
    said = f"{label} ({prediction.probabilities[label]:.0%})" if isinstance(label, str) else f"{label:.3g}"
    texts = " | ".join(filter(None, (example.text, example.second)))
    return _printable(f"{example.id}: {said}: {shorten(texts, 80)}" if with_id else said)


def _scores(record: Mapping[str, Any]) -> str:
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


def _highlighted(question: Question, evidence: Evidence, console: Console) -> Iterator[Text]:
    wanted = wanted_words("separate", question.question, [question.options[evidence.option]])
    text, done = _printable(evidence.text), 0
    for word in words(text):
        if (mark := highlight(word, wanted)) in _STYLES:
            yield Text(text[done : word.start]) + _marked(text[word.start : word.end], mark, console)
            done = word.end
    yield Text(text[done:])
    if evidence.source:
        yield Text(f"  ({_printable(evidence.source)})", "dim")


def _marked(word: str, mark: Mark, console: Console) -> Text:
    style, left, right = _STYLES[mark]
    return (
        Text.assemble((word, style))
        if console.color_system and not console.no_color
        else Text(left + word + right)
    )


def _printable(text: str) -> str:
    """On one line, and with no control character that a terminal would obey."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()

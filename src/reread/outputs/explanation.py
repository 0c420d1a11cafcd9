"""An answer with all that it takes to show why: for the terminal, the reports and the server's page."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from reread.core.files import Fields
from reread.core.question import Answer, Question, letters
from reread.formats.tables.headers import role_of
from reread.selection.ranking import analyse
from reread.strategies.highlighting import Mark, highlight, wanted_words
from reread.text.sentences import Sentence

EVIDENCE_NOTE = "Evidence shows where to look. It is not proof of the model's reasoning."
FOUND_BY = {
    "attention": "the model's attention",
    "ablation": "leaving sentences out",
    "overlap": "shared words",
}
NOT_SAID = "The passage does not say."
NO_EVIDENCE = "No sentence was found that settles it."
_LONGEST_SHOWN = 20_000  # characters; of a longer passage only the evidence is shown

_PARTS = ("passage", "question", "options", "answer")
_PLAIN_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")

Span = tuple[int, int]


def explain(question: Question, answer: Answer) -> dict[str, Any]:
    """Spans are pairs of offsets into "passage", counted in code points."""
    passage, evidence = _shown_text(question, answer)
    sentences = analyse(passage).sentences
    asked = _marked(sentences, question.question, [], Mark.MATCH)
    options = [
        {
            "label": label,
            "text": text,
            "probability": round(answer.probabilities[index], 4),
            "evidence": [span for option, span in evidence if option == index],
            "words": _marked(sentences, question.question, [text], Mark.OPTION),
        }
        for index, (label, text) in enumerate(zip(letters(question), question.options, strict=False))
    ]
    is_settled = any(item.option in answer.chosen for item in answer.evidence)
    notes = [f"Evidence was found by {FOUND_BY[answer.evidence_by]}."] * bool(answer.evidence)
    notes += [NO_EVIDENCE] * (not is_settled and not abstention(answer))
    notes += [f"Take care: {warning}." for warning in answer.warnings[answer.undecided :]]
    notes += [
        "The passage is longer than the model's window, so its best sentences were read."
    ] * answer.shortened
    notes += ["Only the selected sentences are shown."] * (passage != question.passage)
    return {
        "id": question.id,
        "columns": own_columns(vars(question)),
        "question": question.question,
        "passage": passage,
        "words": asked,
        "options": options,
        "chosen": answer.chosen,
        "opens_on": next(iter([item.option for item in answer.evidence if is_settled] or answer.chosen), 0),
        "correct": question.correct,
        "abstention": abstention(answer),
        "disagreement": disagreement(question, answer),
        "notes": notes,
    }


def around(passage: str, sentence: str) -> tuple[str, Span | None]:
    """The passage, or of a long one the part around a sentence; and where in that the sentence is."""
    found = re.search(r"\s+".join(map(re.escape, sentence.split())), passage) if sentence.strip() else None
    first = max(0, found.start() - _LONGEST_SHOWN // 2) if found and len(passage) > _LONGEST_SHOWN else 0
    return passage[first : first + _LONGEST_SHOWN], found and (found.start() - first, found.end() - first)


def own_columns(fields: Fields) -> list[tuple[str, str]]:
    """The user's cells that are not shown already as parts of the question."""
    shown, cells = (
        {"", fields["passage"], fields["question"], *fields["options"]},
        fields["meta"].get("columns"),
    )
    pairs = (
        (str(name), str(own).strip()) for name, own in (cells.items() if isinstance(cells, dict) else ())
    )
    return [(name, own) for name, own in pairs if own not in shown and role_of(name) not in _PARTS]


def search_form(text: str) -> str:
    return text.casefold().translate(_PLAIN_QUOTES)


def abstention(answer: Answer) -> str | None:
    """A sentence on why nothing is chosen, unless that is the reader's choice."""
    if answer.undecided:
        return f"{answer.warnings[0].capitalize()}."
    if answer.abstained:
        return f"{NOT_SAID} It backs the likeliest option only {answer.support:.0%}."
    return None


def disagreement(question: Question, answer: Answer) -> str | None:
    """A sentence on how the two directions of reading differ, if they choose differently."""
    if not answer.forward:
        return None
    readings = [answer.forward, answer.backward]
    choices = [
        [i for i, chance in enumerate(own) if (chance > 0.5 if question.multiple else chance == max(own))]
        for own in readings
    ]
    if choices[0] == choices[1]:
        return None
    forwards, backwards = (
        ", ".join(f"{letters(question)[index]} ({own[index]:.0%})" for index in choice) or "nothing"
        for choice, own in zip(choices, readings, strict=True)
    )
    return f"The readings disagree: forwards it chose {forwards}, and backwards {backwards}."


def _shown_text(question: Question, answer: Answer) -> tuple[str, list[tuple[int, Span]]]:
    """The text to show, and where each option's evidence lies in it."""
    if len(question.passage) <= _LONGEST_SHOWN and not any(item.source for item in answer.evidence):
        return question.passage, [(item.option, (item.start, item.end)) for item in answer.evidence]
    text, spans = "", {}
    for source, start, sentence in sorted({(e.source or "", e.start, e.text) for e in answer.evidence}):
        spans[source, start] = (len(text), len(text) + len(sentence))
        text += f"{sentence}{f' ({source})' if source else ''}\n\n"
    return text.rstrip(), [(item.option, spans[item.source or "", item.start]) for item in answer.evidence]


def _marked(sentences: Sequence[Sentence], question: str, options: Iterable[str], mark: Mark) -> list[Span]:
    wanted = wanted_words("separate", question, options)
    return [
        (sentence.start + word.start, sentence.start + word.end)
        for sentence in sentences
        if not sentence.content_words.isdisjoint(wanted)
        for word in sentence.words
        if highlight(word, wanted) == mark
    ]

"""An answer with all that it takes to show why: for the terminal, the reports and the server's page."""

import re
from collections.abc import Iterable, Sequence

from reread.core.files import Fields
from reread.core.question import Answer, Evidence, Question, letters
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

_MAX_SHOWN_CHARS = 20_000  # of a longer passage, only the evidence or the text around it is shown
_PARTS_OF_A_QUESTION = ("passage", "question", "options", "answer")

Span = tuple[int, int]  # offsets into the passage that is shown, counted in code points


def explain(question: Question, answer: Answer) -> dict[str, object]:
    """An answer's card, as web/shared/card.js draws it: the passage, with evidence and words marked."""
    passage, evidence = _shown_text(question, answer)
    sentences = analyse(passage).sentences
    options = [
        {
            "label": letters(question)[index],
            "text": text,
            "probability": round(answer.probabilities[index], 4),
            "evidence": [span for option, span in evidence if option == index],
            "words": _marked_words(sentences, question.question, [text], Mark.OPTION),
        }
        for index, text in enumerate(question.options)
    ]
    notes = _notes(answer)
    if passage != question.passage:
        notes.append("Only the selected sentences are shown.")
    return {
        "id": question.id,
        "columns": extra_columns(vars(question)),
        "question": question.question,
        "passage": passage,
        "words": _marked_words(sentences, question.question, [], Mark.MATCH),  # those of the question
        "options": options,
        "chosen": answer.chosen,
        "opens_on": _first_option_shown(answer),
        "correct": question.correct,
        "abstention": abstention(answer),
        "disagreement": disagreement(question, answer),
        "notes": notes,
    }


def passage_around(passage: str, sentence: str) -> tuple[str, Span | None]:
    """The passage, or of a long one the part around a sentence; and where in that the sentence is."""
    words = [re.escape(word) for word in sentence.split()]
    found = re.search(r"\s+".join(words), passage) if words else None
    if found is None:
        return passage[:_MAX_SHOWN_CHARS], None
    start = 0
    if len(passage) > _MAX_SHOWN_CHARS:
        start = max(0, found.start() - _MAX_SHOWN_CHARS // 2)
    return passage[start : start + _MAX_SHOWN_CHARS], (found.start() - start, found.end() - start)


def extra_columns(fields: Fields) -> list[tuple[str, str]]:
    """The names and texts of the user's cells that are not shown already as parts of the question."""
    cells = fields["meta"].get("columns")
    if not isinstance(cells, dict):
        return []
    shown = {fields["passage"], fields["question"], *fields["options"]}
    columns = []
    for name, cell in cells.items():
        text = str(cell).strip()
        if text and text not in shown and role_of(str(name)) not in _PARTS_OF_A_QUESTION:
            columns.append((str(name), text))
    return columns


def chosen_evidence(answer: Answer) -> list[Evidence]:
    """The evidence for the chosen options. Where there is none, nothing settles the answer."""
    return [evidence for evidence in answer.evidence if evidence.option in answer.chosen]


def abstention(answer: Answer) -> str | None:
    """A sentence on why nothing is chosen, if the reader abstained or could not decide."""
    if answer.undecided:
        return f"{answer.warnings[0].capitalize()}."
    if answer.abstained:
        return f"{NOT_SAID} It backs the likeliest option only {answer.support:.0%}."
    return None


def disagreement(question: Question, answer: Answer) -> str | None:
    """A sentence on how the two directions of reading differ, if they choose differently."""
    if not answer.forward:
        return None
    if _choice(question, answer.forward) == _choice(question, answer.backward):
        return None
    forwards = _choice_in_words(question, answer.forward)
    backwards = _choice_in_words(question, answer.backward)
    return f"The readings disagree: forwards it chose {forwards}, and backwards {backwards}."


def _choice(question: Question, probabilities: Sequence[float]) -> list[int]:
    if question.multiple:
        return [index for index, probability in enumerate(probabilities) if probability > 0.5]
    return [index for index, probability in enumerate(probabilities) if probability == max(probabilities)]


def _choice_in_words(question: Question, probabilities: Sequence[float]) -> str:
    chosen = _choice(question, probabilities)
    if not chosen:
        return "nothing"
    return ", ".join(f"{letters(question)[index]} ({probabilities[index]:.0%})" for index in chosen)


def _first_option_shown(answer: Answer) -> int:
    if chosen_evidence(answer):
        return answer.evidence[0].option
    return answer.chosen[0] if answer.chosen else 0


def _notes(answer: Answer) -> list[str]:
    notes = []
    if answer.evidence:
        notes.append(f"Evidence was found by {FOUND_BY[answer.evidence_by]}.")
    if not (chosen_evidence(answer) or abstention(answer)):
        notes.append(NO_EVIDENCE)
    # An undecided answer's first warning is shown already, as its abstention.
    warnings = answer.warnings[1:] if answer.undecided else answer.warnings
    notes += [f"Take care: {warning}." for warning in warnings]
    if answer.shortened:
        notes.append("The passage is longer than the model's window, so its best sentences were read.")
    return notes


def _shown_text(question: Question, answer: Answer) -> tuple[str, list[tuple[int, Span]]]:
    """The text to show, and where each option's evidence lies in it."""
    is_from_a_corpus = any(item.source for item in answer.evidence)
    if len(question.passage) <= _MAX_SHOWN_CHARS and not is_from_a_corpus:
        return question.passage, [(item.option, (item.start, item.end)) for item in answer.evidence]
    sentences = {(item.source or "", item.start, item.text) for item in answer.evidence}
    text = ""
    spans = {}
    for source, start, sentence in sorted(sentences):
        spans[source, start] = (len(text), len(text) + len(sentence))
        text += f"{sentence} ({source})\n\n" if source else f"{sentence}\n\n"
    return text.rstrip(), [(item.option, spans[item.source or "", item.start]) for item in answer.evidence]


def _marked_words(
    sentences: Sequence[Sentence], question: str, options: Iterable[str], mark: Mark
) -> list[Span]:
    wanted = wanted_words("separate", question, options)
    return [
        (sentence.start + word.start, sentence.start + word.end)
        for sentence in sentences
        if not sentence.content_words.isdisjoint(wanted)
        for word in sentence.words
        if highlight(word, wanted) == mark
    ]

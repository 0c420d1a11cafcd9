"""Each flaw that an audit looks for: when it is raised, and in what words."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reread.auditing import cues
from reread.auditing.inspection import Inspection
from reread.core.question import Answer, Question, letters
from reread.text.words import comparable

# Chosen on dev data with benchmarks/audit.py.
KEY_BELOW = 0.07  # the key looks wrong if it has less than this, and another option the next
OTHER_ABOVE = 0.5
BOTH_ABOVE = 0.93
NEITHER_ABOVE = 0.1
BLIND_ABOVE = 0.94

# In the order in which they rank.
FLAGS = {
    "wrong_key": "The key looks wrong",
    "no_right": "No option looks right",
    "two_right": "Two options look right",
    "repeated_options": "Options repeat",
    "repeated_question": "The question repeats",
    "given_away": "Another question gives the key away",
    "no_passage_needed": "The passage is not needed",
    "long_key": "The key stands out by its length",
}


def reasons(question: Question, found: Inspection | None, by_rule: Mapping[str, str]) -> dict[str, str]:
    """Why each of its flags is raised, in their order."""
    why = {**dict(_by_reading(question, found) if found else ()), **by_rule}
    if "repeated_options" in why:
        why.pop("two_right", None)
    return {flag: why[flag] for flag in FLAGS if flag in why}


def by_rule(questions: Sequence[Question], where: Sequence[str]) -> Iterator[dict[str, str]]:
    """For each question, the reasons that need no reader."""
    for question, earlier, giver in zip(
        questions, cues.repeats(questions), cues.givers(questions), strict=True
    ):
        why = {}
        if pair := cues.same_options(question):
            why["repeated_options"] = f"Options {named(question, pair)} are the same."
        if earlier is not None:
            conflict = ", with another key" * (cues.key_texts(questions[earlier]) != cues.key_texts(question))
            why["repeated_question"] = f"It repeats {where[earlier]}{conflict}."
        if giver is not None:
            why["given_away"] = f"The key is stated in {where[giver]}: {questions[giver].question}"
        if cues.has_long_key(question):
            why["long_key"] = "The key is at least twice as long as any other option."
        yield why


def places(questions: Sequence[Question]) -> list[str]:
    """Where its author will find each: by row, unless that could be a row of another file."""
    sheets = {question.meta.get("sheet") for question in questions}
    rows = [
        f"row {q.meta['row']}" + f" of {q.meta.get('sheet')}" * (len(sheets) > 1 and "sheet" in q.meta)
        for q in questions
        if "row" in q.meta
    ]
    if len(set(rows)) == len(questions):
        return rows
    # A question with no id of its own is called q1, q2 and so on.
    return [
        f"question {re.sub('^q(?=[0-9]+$)', '', q.id) or number}" for number, q in enumerate(questions, 1)
    ]


def named(question: Question, options: Iterable[int]) -> str:
    return " and ".join(letters(question)[index] for index in options)


def doubted(question: Question, answer: Answer) -> list[int]:
    """Where several may be right, the options on which the reader is sure that the key is wrong."""
    key = question.correct or ()
    return [
        i for i, chance in enumerate(answer.probabilities) if (chance if i in key else 1 - chance) < KEY_BELOW
    ]


def _by_reading(question: Question, found: Inspection) -> Iterator[tuple[str, str]]:
    if found.answer.undecided:
        return
    if why := _wrong_key(question, found.answer):
        yield "wrong_key", why
    if (found.neither or 0) >= NEITHER_ABOVE:
        yield "no_right", "The reader finds neither the key nor another option in the text."
    if found.rival is not None and (found.both or 0) >= BOTH_ABOVE:
        pair = named(question, [*(question.correct or ()), found.rival])
        yield "two_right", f"Asked about each alone, the reader takes both {pair} to be right."
    if (found.blind or 0) >= BLIND_ABOVE:
        yield "no_passage_needed", f"With no passage, the reader still gives the key {found.blind:.0%}."


def _wrong_key(question: Question, answer: Answer) -> str | None:
    key, chances = question.correct or (), answer.probabilities
    if question.multiple:
        wrong = doubted(question, answer)
        return f"The reader is sure that the key is wrong about {named(question, wrong)}." if wrong else None
    chosen = answer.chosen[0]
    is_twin = comparable(question.options[chosen]) == comparable(question.options[key[0]])
    if chances[key[0]] >= KEY_BELOW or chances[chosen] < OTHER_ABOVE or is_twin:
        return None
    return (
        f"The key is {named(question, key)}, which the reader gives {chances[key[0]]:.0%}. "
        f"It gives {chances[chosen]:.0%} to {named(question, [chosen])}."
    )

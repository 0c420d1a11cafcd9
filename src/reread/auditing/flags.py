"""Each flaw that an audit looks for: when it is raised, and in what words."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reread.auditing import cues
from reread.auditing.inspection import Inspection
from reread.core.question import Answer, Question, letters
from reread.text.words import comparable

# Thresholds on the reader's probabilities, chosen on dev data.
_KEY_BELOW = 0.07  # the key looks wrong if it has less than this,
_OTHER_ABOVE = 0.5  # and another option has at least this
_BOTH_ABOVE = 0.93  # these three are for the fields of an Inspection
_NEITHER_ABOVE = 0.1
_BLIND_ABOVE = 0.94

# The title of each flag, the most serious first.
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


def reasons(question: Question, inspection: Inspection | None, by_rule: Mapping[str, str]) -> dict[str, str]:
    """The reason for each flag that a question raises, in the order of FLAGS."""
    raised = _by_reading(question, inspection) if inspection else {}
    raised.update(by_rule)
    if "repeated_options" in raised:  # which explains why two look right
        raised.pop("two_right", None)
    return {flag: raised[flag] for flag in FLAGS if flag in raised}


def by_rule(questions: Sequence[Question], where: Sequence[str]) -> Iterator[dict[str, str]]:
    """For each question, the flags that need no reader, with their reasons. `where` has their `places`."""
    repeats = cues.repeats(questions)
    key_giveaways = cues.key_giveaways(questions)
    for question, earlier, giver in zip(questions, repeats, key_giveaways, strict=True):
        raised = {}
        if pair := cues.same_options(question):
            raised["repeated_options"] = f"Options {named(question, pair)} are the same."
        if earlier is not None:
            has_same_key = cues.key_texts(questions[earlier]) == cues.key_texts(question)
            ending = "." if has_same_key else ", with another key."
            raised["repeated_question"] = f"It repeats {where[earlier]}{ending}"
        if giver is not None:
            raised["given_away"] = f"The key is stated in {where[giver]}: {questions[giver].question}"
        if cues.has_long_key(question):
            raised["long_key"] = "The key is at least twice as long as any other option."
        yield raised


def places(questions: Sequence[Question]) -> list[str]:
    """Where its author will find each question: by its row if no two share one, or else by its id."""
    has_several_sheets = len({question.meta.get("sheet") for question in questions}) > 1
    rows = []
    for question in questions:
        if "row" in question.meta:
            sheet = f" of {question.meta['sheet']}" if has_several_sheets and "sheet" in question.meta else ""
            rows.append(f"row {question.meta['row']}{sheet}")
    if len(set(rows)) == len(questions):
        return rows
    # A question that had no id in its file is called q1, q2 and so on.
    ids = [re.sub("^q(?=[0-9]+$)", "", question.id) for question in questions]
    return [f"question {id_ or number}" for number, id_ in enumerate(ids, 1)]


def named(question: Question, options: Iterable[int]) -> str:
    """Some options by their letters, as in "A and C"."""
    return " and ".join(letters(question)[index] for index in options)


def agreement(question: Question, answer: Answer) -> list[float]:
    """Where several may be right, the reader's probability that the key is right about each option."""
    key = question.correct or ()
    return [chance if index in key else 1 - chance for index, chance in enumerate(answer.probabilities)]


def doubted(question: Question, answer: Answer) -> list[int]:
    """Where several may be right, the options on which the reader is sure that the key is wrong."""
    return [index for index, chance in enumerate(agreement(question, answer)) if chance < _KEY_BELOW]


def _by_reading(question: Question, inspection: Inspection) -> dict[str, str]:
    """The flags that rest on the reader's probabilities, with their reasons."""
    if inspection.answer.undecided:
        return {}
    raised = {}
    if reason := _wrong_key(question, inspection.answer):
        raised["wrong_key"] = reason
    if (inspection.neither or 0) >= _NEITHER_ABOVE:
        raised["no_right"] = "The reader finds neither the key nor another option in the text."
    if inspection.rival is not None and (inspection.both or 0) >= _BOTH_ABOVE:
        pair = named(question, [*(question.correct or ()), inspection.rival])
        raised["two_right"] = f"Asked about each alone, the reader takes both {pair} to be right."
    blind = inspection.blind or 0
    if blind >= _BLIND_ABOVE:
        raised["no_passage_needed"] = f"With no passage, the reader still gives the key {blind:.0%}."
    return raised


def _wrong_key(question: Question, answer: Answer) -> str | None:
    """The reason why the key looks wrong, if it does."""
    if question.multiple:
        wrong = doubted(question, answer)
        return f"The reader is sure that the key is wrong about {named(question, wrong)}." if wrong else None
    key = (question.correct or ())[0]
    chosen = answer.chosen[0]
    chances = answer.probabilities
    is_sure = chances[key] < _KEY_BELOW and chances[chosen] >= _OTHER_ABOVE
    says_the_same = comparable(question.options[chosen]) == comparable(question.options[key])
    if says_the_same or not is_sure:
        return None
    return (
        f"The key is {named(question, [key])}, which the reader gives {chances[key]:.0%}. "
        f"It gives {chances[chosen]:.0%} to {named(question, [chosen])}."
    )

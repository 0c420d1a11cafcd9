"""Whether the passage backs an option: it is put to the model alone, on the sentences around its evidence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reread.core.choosing import probabilities, softmax
from reread.core.question import Question
from reread.prompts.wording import DEFAULT
from reread.scorers.base import Scored, Scorer, fits
from reread.text.sentences import Sentence

# Chosen on training and dev data with benchmarks/abstaining.py.
ENOUGH = 0.15
_SENTENCES = 3
_ASKED = 'Does the article say that the answer to "{}" is "{}"?'
_REPLIES = ("Yes", "No", "The article does not say")

_ASKS_FOR_THE_ODD_ONE = re.compile(
    r"\b(?:NOT|LEAST)\b|(?i:\bexcept\b"
    r"|\bwhich (?:one )?of\b.*(?:\bnot|n['’]t|\bfalse|\buntrue|\bincorrect|\bwrong)\b"
    r"|(?:\bnot|n['’]t) (?:true|correct|mentioned|stated|listed)\b|\b(?:is|are) (?:false|untrue)\W*$)"
)


class Claim(NamedTuple):
    question: Question
    scored: Scored
    option: int


def stands_alone(question: Question) -> bool:
    """False where an option means nothing without the others: "All of the above", or "Which is not...?"."""
    return question.can_reorder and not _ASKS_FOR_THE_ODD_ONE.search(question.question[:500])


def support(scorer: Scorer[Question], claims: Sequence[Claim]) -> list[float]:
    """From 0 to 1. Where an option cannot be judged alone, it is the option's probability."""
    asked = {
        index: _asked(claim)
        for index, claim in enumerate(claims)
        if scorer.can.judge_alone and stands_alone(claim.question) and _read(claim)
    }
    asked = {index: own for index, own in asked.items() if fits(scorer, own)}
    replies = zip(asked, scorer.score(list(asked.values())), strict=True)
    judged = {index: scored for index, scored in replies if scored.has_label}
    return [
        softmax(judged[index].logits)[0] if index in judged else _unjudged(claim)
        for index, claim in enumerate(claims)
    ]


def _asked(claim: Claim) -> Question:
    question, read = claim.question, _read(claim)
    if shares := claim.scored.attention.get(claim.option):
        best = sorted(shares, key=shares.__getitem__, reverse=True)[:_SENTENCES]
        read = sorted(best, key=lambda sentence: (sentence.source or "", sentence.start))
    return Question(
        passage=" ".join(sentence.text for sentence in read),
        question=_ASKED.format(
            question.question.strip() or DEFAULT.no_question, question.options[claim.option]
        ),
        options=_REPLIES,
    )


def _read(claim: Claim) -> Sequence[Sentence]:
    return next(excerpt.sentences for excerpt in claim.scored.excerpts if claim.option in excerpt.rankings)


def _unjudged(claim: Claim) -> float:
    return probabilities(claim.question, claim.scored.logits)[claim.option] if _read(claim) else 0.0

"""Whether the passage backs an option: it is put to the model alone, on the sentences around its evidence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reread.core.choosing import probabilities, softmax
from reread.core.question import Question
from reread.prompts.wording import DEFAULT
from reread.scorers.base import Scored, Scorer, fits
from reread.text.sentences import Sentence

# Chosen on training and dev data.
ENOUGH = 0.11  # with less support than this, a reader abstains
_EVIDENCE_SENTENCES = 3
_VERIFICATION = 'Does the article say that the answer to "{question}" is "{option}"?'
_REPLIES = ("Yes", "No", "The article does not say")

_ASKS_FOR_THE_ODD_ONE = re.compile(
    r"\b(?:NOT|LEAST)\b|(?i:\bexcept\b"
    r"|\bwhich (?:one )?of\b.*(?:\bnot|n['’]t|\bfalse|\buntrue|\bincorrect|\bwrong)\b"
    r"|(?:\bnot|n['’]t) (?:true|correct|mentioned|stated|listed)\b|\b(?:is|are) (?:false|untrue)\W*$)"
)


class Claim(NamedTuple):
    """An option of a question that has been scored, whose support is wanted."""

    question: Question
    scored: Scored
    option: int


def stands_alone(question: Question) -> bool:
    """Whether each option can be judged alone. With "All of the above" or "Which is not...?", it cannot."""
    return question.can_reorder and not asks_for_the_odd_one(question.question)


def asks_for_the_odd_one(stem: str) -> bool:
    return bool(_ASKS_FOR_THE_ODD_ONE.search(stem[:500]))


def support(scorer: Scorer[Question], claims: Sequence[Claim]) -> list[float]:
    """The support of each claim, from 0 to 1. For an option that cannot be judged alone, its probability."""
    supports = [0.0] * len(claims)
    verifications = {}
    for index, claim in enumerate(claims):
        excerpts = [excerpt for excerpt in claim.scored.excerpts if claim.option in excerpt.rankings]
        if not (excerpts and excerpts[0].sentences):  # there was no text to support it
            continue
        supports[index] = probabilities(claim.question, claim.scored.logits)[claim.option]
        if scorer.can.judge_alone and stands_alone(claim.question):
            verification = _verification(claim, excerpts[0].sentences)
            if fits(scorer, verification):
                verifications[index] = verification
    for index, scored in zip(verifications, scorer.score(list(verifications.values())), strict=True):
        if scored.has_label:
            supports[index] = softmax(scored.logits)[_REPLIES.index("Yes")]
    return supports


def _verification(claim: Claim, sentences: Sequence[Sentence]) -> Question:
    """The question of whether the sentences that were read say that this option is the answer."""
    if attention := claim.scored.attention.get(claim.option):
        best = sorted(attention, key=lambda sentence: -attention[sentence])[:_EVIDENCE_SENTENCES]
        sentences = sorted(best, key=lambda sentence: (sentence.source or "", sentence.start))
    stem = claim.question.question.strip() or DEFAULT.no_question
    return Question(
        passage=" ".join(sentence.text for sentence in sentences),
        question=_VERIFICATION.format(question=stem, option=claim.question.options[claim.option]),
        options=_REPLIES,
    )

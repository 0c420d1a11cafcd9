"""Whether a run begins with self-assessment where its user has not said.

The evidence is under "When practice and transfer help" in docs/results.md.
"""

import logging
from collections.abc import Sequence

from reread.core.files import Fields
from reread.core.question import Question
from reread.core.settings import PracticeConfig
from reread.model.loading import family_of
from reread.reader.saved import describe
from reread.strategies.self_assessment import is_long_enough

logger = logging.getLogger(__name__)

FEW_LABELS = 600
_PRACTICE_QUESTIONS = 1500  # at most, so that a bank with a passage for each question takes no longer


def unasked_practice(backbone: str, questions: Sequence[Question]) -> Fields:
    """The settings of the practice that would help. There are none where it would not."""
    passages = set(filter(is_long_enough, {question.passage for question in questions}))
    if len(questions) > FEW_LABELS or not passages:
        return {}
    start = describe(backbone)
    if start.history or not family_of(start.members[0][0]).practises:
        return {}
    logger.info(
        "With so few questions it first practises on their passages. --strategies hl leaves that out."
    )
    return {"n_q": min(PracticeConfig().n_q, _PRACTICE_QUESTIONS // len(passages)), "distractors": "edits"}

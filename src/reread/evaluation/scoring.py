"""Scoring a reader, whatever its task."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from reread.example import Example
from reread.passages import passage_digests
from reread.question import Question

if TYPE_CHECKING:
    from reread.reader import Reader

logger = logging.getLogger(__name__)


def evaluate(reader: "Reader", questions: Iterable[Question] | Iterable[Example]) -> dict[str, Any]:
    """Answer keyed questions or labelled examples, and score the answers as `reread eval --json` does."""
    items = scorable(reader, list(questions))
    return reader._task.score_answers(items, reader.answer_all(items))


def scorable(reader: "Reader", items: Sequence[Any]) -> list[Any]:
    """The items that have keys, checked before any time is spent on them."""
    for item in items:
        reader._task.check(item)
    keyed = reader._task.keyed(items)
    digests = passage_digests(keyed)
    if seen := len(digests & reader._passages):
        logger.warning(
            f"The reader was trained on {seen} of these {len(digests)} passages, which flatters it."
        )
    return keyed

"""The kinds of question that a chat model is asked for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reread.core.errors import RereadError, excerpt, unknown


class Kind(NamedTuple):
    request: str  # with places for the sentence and for those that lead up to it
    opening: str  # the reply's first words. For a text that is not in English, only the first is given
    is_inferred: bool  # no sentence states its key
    worth: float  # in the mix
    suits: re.Pattern[str] = re.compile("")  # the English sentences that best lend themselves to it


_GIVES_A_REASON = re.compile(
    r"(?i)\b(?:because|so that|in order to|so as to|due to|as a result|therefore|thus|led to|leads? to"
    r"|caus(?:e[sd]?|ing)|results? in|that is why|hoping to|wanted to)\b|, (?:and )?(?:so|for|since|as) "
    r"|\bso \w+ that\b|^(?:To|Since) "
    r"|\bto (?:avoid|prevent|protect|keep|make sure|help|save|reduce|ensure|stop|allow|improve)\b"
)
_ILLUSTRATES = re.compile(
    r"(?i)\b(?:for (?:example|instance)|such as|like an?|as if|unlike|even|similar)\b|[“\"]"
)

KINDS = {
    # A question on a plain statement of the fact is clearer, and has a shorter key.
    "detail": Kind(
        "Text: {lead_up}\n\nAsk about an important detail in: {sentence}",
        "Fact:",
        is_inferred=False,
        worth=1.7,
    ),
    "reason": Kind(
        "Text: {lead_up}\n\nAsk for the reason that is given in: {sentence}",
        "Question: Why",
        is_inferred=False,
        worth=1.7,
        suits=_GIVES_A_REASON,
    ),
    "inference": Kind(
        "Text: {lead_up}\n\nAsk what can be inferred from: {sentence}",
        "Question: Which word best describes",
        is_inferred=True,
        worth=1.0,
    ),
    "main-idea": Kind(
        "Text: {sentence}\n\nAsk for the main idea.",
        "Question:",
        is_inferred=True,
        worth=1.1,
    ),
    "vocabulary": Kind(
        "Text: {sentence}\n\nAsk for the meaning of a word.", "Question:", is_inferred=True, worth=1.25
    ),
    "purpose": Kind(
        "Text: {lead_up}\n\nAsk for the author's purpose in: {sentence}",
        "Question: Why does the author mention",
        is_inferred=True,
        worth=0.75,
        suits=_ILLUSTRATES,
    ),
}


def parse_kinds(given: str | Iterable[str] | None) -> list[str]:
    """The kinds in "reason,main-idea" or in a list of names. None stands for all of them."""
    if given is None:
        return list(KINDS)
    if not isinstance(given, Iterable):
        raise RereadError(f"The kinds must be names such as 'reason,inference', not {excerpt(given)}.")
    names = given.split(",") if isinstance(given, str) else given
    chosen = {re.sub("[ _]", "-", str(name).strip().lower()) for name in names} - {""}
    for name in sorted(chosen - KINDS.keys()):
        raise unknown("kind of question", name, KINDS)
    if not chosen:
        raise RereadError(f"Give at least one kind of question, from {', '.join(KINDS)}.")
    return [name for name in KINDS if name in chosen]

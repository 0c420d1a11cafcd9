"""The layout for encoder-decoders: all the options, lettered, in one prompt."""

import string
from typing import NamedTuple

from reread import limits
from reread.errors import RereadError
from reread.model.layout import Frame, PassageLayout, join
from reread.model.tokenizer import Tokenizer
from reread.question import Question
from reread.strategies.back_and_forth import is_backward


class Wording(NamedTuple):
    """The fixed words of a prompt."""

    opening: str
    opening_alone: str  # where there is no document
    document: str
    question: str
    options: str
    option: str
    closing: str


# benchmarks/prompts.py chose these. A saved reader has learnt them, so a change needs a new format version.
CHOOSE = Wording(
    opening="Read the article and select the best answer.",
    opening_alone="Select the best answer.",
    document="Article:",
    question="Question: {}",
    options="Options: {}",
    option="{label}: {text}",
    closing="Answer:",
)
YES_OR_NO = Wording(
    opening="",
    opening_alone="",
    document="",
    question='Question: "{}"',
    options="Response: {}",
    option='"{text}"',
    closing="Does the response answer the question correctly?",
)
_NO_QUESTION = "Which option comes next?"


def option_labels(tokenizer: Tokenizer) -> dict[int, str]:
    """Labels that are one token each and differ. Flan-T5's X and Y are not, so digits follow its Z."""
    encoded = {label: tokenizer.encode(label) for label in string.ascii_uppercase + "123456789"}
    labels = {
        ids[0]: label for label, ids in encoded.items() if len(ids) == 1 and ids[0] != tokenizer.unknown
    }
    if len(labels) < limits.OPTIONS:
        raise RereadError(f"{tokenizer.stock.name_or_path} has too few one-token letters to label options.")
    return labels


class PromptLayout(PassageLayout):
    """An order arranges the blocks of the prompt, and a backward one also reverses the options."""

    def frames(self, question: Question) -> list[Frame]:
        order = tuple(range(len(question.options)))
        if question.multiple:
            return [self._frame(question, YES_OR_NO, (index,)) for index in order]
        if is_backward(self.reading.order) and question.can_reorder:
            order = order[::-1]
        return [self._frame(question, CHOOSE, order)]

    def _frame(self, question: Question, wording: Wording, scored: tuple[int, ...]) -> Frame:
        encode = self.tokenizer.encode
        labelled = zip(option_labels(self.tokenizer).values(), scored, strict=False)
        listed = (
            wording.option.format(label=label, text=question.options[i].strip()) for label, i in labelled
        )
        blocks = {
            "q": encode(wording.question.format(question.question.strip() or _NO_QUESTION)),
            "$": [],
            "o": encode(wording.options.format(" ".join(listed))),
        }
        before, after = (join(blocks, order) for order in self.reading.order.split("d"))
        if self._has_document(question):
            before = encode(wording.opening) + before + encode(wording.document)
        else:
            before = encode(wording.opening_alone) + before
        return Frame(before, [*after, *encode(wording.closing), self.tokenizer.stock.eos_token_id], scored)

"""The layout for encoder-decoders: all the options, lettered, in one prompt."""

import string

from reread import limits
from reread.errors import RereadError
from reread.model.layout import Frame, PassageLayout, join
from reread.model.tokenizer import Tokenizer
from reread.question import Question
from reread.strategies.back_and_forth import is_backward

# A saved reader has learnt these words, so they cannot change without a new format version.
_CHOOSE = ("answer the question.", "Answer:")
_YES_OR_NO = (
    "decide if the response to the question is right.",
    "Is the response right? Options: - yes - no Answer:",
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
        if question.multiple:
            responses = enumerate(f"Response: {option}" for option in question.options)
            return [self._frame(question, response, (index,)) for index, response in responses]
        order = tuple(range(len(question.options)))
        if is_backward(self.reading.order) and question.can_reorder:
            order = order[::-1]
        labels = option_labels(self.tokenizer).values()
        listed = " ".join(
            f"{label}. {question.options[i].strip()}" for label, i in zip(labels, order, strict=False)
        )
        return [self._frame(question, f"Options: {listed}", order)]

    def _frame(self, question: Question, options: str, scored: tuple[int, ...]) -> Frame:
        encode = self.tokenizer.encode
        asked = encode(f"Question: {question.question.strip() or _NO_QUESTION}")
        blocks = {"q": asked, "$": [], "o": encode(options)}
        before, after = (join(blocks, order) for order in self.reading.order.split("d"))
        task, closing = _YES_OR_NO if question.multiple else _CHOOSE
        if self._has_document(question):
            before = encode(f"Read the article and {task}") + before + encode("Article:")
        else:
            before = encode(task.capitalize()) + before
        return Frame(before, [*after, *encode(closing), self.tokenizer.stock.eos_token_id], scored)

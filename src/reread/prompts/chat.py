"""A prompt as a message to a chat model, and a few questions with which to try one."""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.prompts.base import Prompt, Vocabulary
from reread.prompts.lettered import Prompter
from reread.prompts.wording import Template, Wording
from reread.selection.excerpts import Excerpt

# The passage comes before all that varies, so that its work is shared among its questions.
CHAT = Wording(
    choose=Template(
        document="Passage:",
        question="Question: {}",
        options="{}",
        option="\n{label}. {text}",
        closing="Answer with only the letter of the best option.",
    ),
    yes_or_no=Template(
        document="Passage:",
        question="Question: {}",
        options="Proposed answer: {}",
        option="{text}",
        closing="Is the proposed answer right? Answer with only Yes or No.",
    ),
    no_question="Which option comes next?",
    keeps_blocks=True,  # benchmarks/untrained.py chose it
)

# A server's tokenizer would obey these, wherever they stand.
_CONTROL = re.compile(
    r"<(?=[|｜]|\w+\|>|/?(?:s|think|tool_\w+|[be]os|(?:start|end)_of_\w+)>)|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_\w+)\])"
)
_PETS = ("a cat", "a dog", "a hen", "a goat")


@dataclass
class ChatVocabulary:
    count: Callable[[str], int]
    overhead: int
    labels: Sequence[str] = tuple(string.ascii_uppercase)

    def warnings(self, _: Sequence[Excerpt]) -> list[str]:
        """Such a model sees every character, and may know any language."""
        return []

    def lookalikes(self, _: Sequence[str]) -> frozenset[int]:
        return frozenset()


def message(prompt: Prompt) -> str:
    blocks = [*prompt.opening, "".join(_passage(prompt.excerpt)), *prompt.closing]
    return literal("\n\n".join(filter(None, blocks)).replace(" \n", "\n"))


def literal(text: str) -> str:
    return _CONTROL.sub(r"\g<0> ", text)


def trial(vocabulary: Vocabulary) -> list[Prompt]:
    """Easy questions of growing length. The key of each is the option of its own number."""
    prompter = Prompter(vocabulary, CHAT, ReadingConfig(window=1000), None)
    passages = ("It was a fine day. " * place + f"Ann has {pet}." for place, pet in enumerate(_PETS))
    return [
        prompter.prompts(Question(passage=own, question="What does Ann have?", options=_PETS))[0]
        for own in passages
    ]


def _passage(excerpt: Excerpt) -> Iterator[str]:
    """With its own paragraphs, since a question may count them."""
    end = None
    for sentence in excerpt.sentences:
        if end is not None:
            between = "\n" if sentence.source else excerpt.question.passage[end : sentence.start]
            yield " … " if between.strip() else "\n" * min(2, between.count("\n")) or between[:1]
        yield sentence.text
        end = sentence.end

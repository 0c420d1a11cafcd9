"""The scorer that prompts an engine with lettered options, and takes the logits of the letters."""

from collections.abc import Mapping, Sequence
from itertools import islice

from reread.core.errors import memory_advice
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.engines.base import Engine, Reply
from reread.engines.heads import shares
from reread.prompts.base import YES_AND_NO, Prompt
from reread.prompts.lettered import Prompter
from reread.scorers.base import Abilities, Scored, check_finite
from reread.selection.corpus import Corpus
from reread.text.sentences import Sentence


class PromptedScorer:
    """A `Member` made of any engine."""

    def __init__(self, engine: Engine, reading: ReadingConfig, corpus: Corpus | None = None) -> None:
        self.engine = engine
        self.reading = reading.within(engine.window)
        self.prompter = Prompter(engine.vocabulary, engine.wording, self.reading, corpus)
        self.batch_size = engine.batch_size
        self.can = Abilities(
            judge_alone=True, reverse=True, retrieve=corpus is not None, attend=engine.attends
        )

    def check(self, question: Question) -> None:
        self.prompter.check(question)

    def cost(self, question: Question) -> int:
        return sum(prompt.size for prompt in self.prompter.prompts(question))

    def score(self, questions: Sequence[Question]) -> list[Scored]:
        by_question = [self.prompter.prompts(question) for question in questions]
        with memory_advice():
            replies = self.engine.ask([prompt for prompts in by_question for prompt in prompts])
        check_finite(reply.logits for reply in replies)
        remaining = iter(replies)
        return [self._scored(prompts, list(islice(remaining, len(prompts)))) for prompts in by_question]

    def _scored(self, prompts: Sequence[Prompt], replies: Sequence[Reply]) -> Scored:
        """The scores of one question, from the replies to its prompts."""
        logits: dict[int, float] = {}
        attention: dict[int, Mapping[Sentence, float]] = {}
        for prompt, reply in zip(prompts, replies, strict=True):
            options = list(prompt.excerpt.rankings)
            if prompt.labels == YES_AND_NO:
                yes, no = reply.logits
                logits[options[0]] = yes - no
            else:
                logits.update(zip(options, reply.logits, strict=True))
            if reply.attention is not None:
                sentences = prompt.excerpt.sentences
                for position, option in enumerate(options):
                    mean_of_heads = shares(reply.attention, position, sentences).mean(0)  # (sentences,)
                    attention[option] = dict(zip(sentences, mean_of_heads.tolist(), strict=True))
        excerpts = [prompt.excerpt for prompt in prompts]
        vocabulary = self.engine.vocabulary
        return Scored(
            logits=[logits[option] for option in sorted(logits)],
            excerpts=excerpts,
            shortened=any(excerpt.shortened for excerpt in excerpts),
            warnings=vocabulary.warnings(excerpts),
            attention=attention,
            has_label=all(reply.has_label for reply in replies),
            lookalikes=vocabulary.lookalikes(excerpts[0].question.options),
        )

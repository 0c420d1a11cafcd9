"""Scoring by asking: any engine is given lettered options, and its label is the answer."""

from collections.abc import Iterator, Sequence

from reread.core.errors import memory_advice
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.engines.base import Engine, Reply
from reread.engines.heads import shares
from reread.prompts.base import YES_AND_NO, Prompt
from reread.prompts.lettered import Prompter
from reread.scorers.base import Abilities, Scored, finite
from reread.selection.corpus import Corpus


class Prompted:
    def __init__(self, engine: Engine, reading: ReadingConfig, corpus: Corpus | None = None) -> None:
        self.engine, self.reading = engine, reading.within(engine.window)
        self.prompter = Prompter(engine.vocabulary, engine.wording, self.reading, corpus)
        self.at_once = engine.at_once
        self.can = Abilities(
            judge_alone=True, reverse=True, retrieve=corpus is not None, attend=engine.attends
        )

    def check(self, question: Question) -> None:
        self.prompter.check(question)

    def cost(self, question: Question) -> int:
        return sum(prompt.size for prompt in self.prompter.prompts(question))

    def score(self, questions: Sequence[Question]) -> list[Scored]:
        asked = list(map(self.prompter.prompts, questions))
        with memory_advice():
            replies = self.engine.ask([prompt for own in asked for prompt in own])
        finite([reply.logits for reply in replies])
        in_turn = iter(replies)
        return [self._scored(prompts, in_turn) for prompts in asked]

    def _scored(self, prompts: Sequence[Prompt], replies: Iterator[Reply]) -> Scored:
        logits: dict[int, float] = {}
        attention = {}
        has_label = True
        for prompt, (row, seen, is_labelled) in zip(prompts, replies, strict=False):
            has_label &= is_labelled
            own = [row[0] - row[1]] if prompt.labels == YES_AND_NO else row
            logits.update(zip(prompt.excerpt.rankings, own, strict=True))
            if seen is not None:
                read = prompt.excerpt.sentences
                for place, option in enumerate(prompt.excerpt.rankings):
                    attention[option] = dict(
                        zip(read, shares(seen, place, read).mean(0).tolist(), strict=True)
                    )
        excerpts = [prompt.excerpt for prompt in prompts]
        shortened = any(excerpt.shortened for excerpt in excerpts)
        in_order = [logits[option] for option in sorted(logits)]
        vocabulary = self.engine.vocabulary
        return Scored(
            in_order,
            excerpts,
            shortened,
            vocabulary.warnings(excerpts),
            attention=attention,
            has_label=has_label,
            lookalikes=vocabulary.lookalikes(excerpts[0].question.options),
        )

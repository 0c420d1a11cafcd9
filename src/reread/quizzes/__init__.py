"""Quizzes for a classroom: a writer drafts each question, and a reader proves it against the text."""

import logging
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import StrPath
from reread.core.question import Question
from reread.engines.base import TextGenerator
from reread.engines.http.api_keys import check_one_host
from reread.quizzes.asking import Asker, can_ask
from reread.quizzes.chat_writer import ChatWriter
from reread.quizzes.cloze import Cloze
from reread.quizzes.composing import Composer
from reread.quizzes.drafts import Writer
from reread.reader.loading import load
from reread.reader.reader import Reader
from reread.tasks import CHOICE

logger = logging.getLogger(__name__)


def quiz(
    reader: Reader,
    text: str,
    n: int = 10,
    *,
    seed: int = 0,
    writer: StrPath | Reader | None = None,
    cloze: bool = False,
) -> list[Question]:
    """Up to `n` questions, in the order of the text. Each has its settling sentence in `meta["feedback"]`.

    `writer` is a chat model or a server that drafts in place of the reader. `cloze` makes only blanks.
    See docs/quizzes.md.
    """
    check_request(n, has_writer=writer is not None, cloze=cloze)
    generator = None
    if writer:
        if not isinstance(writer, Reader):
            check_one_host([*reader.origin.models, str(writer)])
        drafting = writer if isinstance(writer, Reader) else load(writer, scoring="letters")
        if not (generator := drafting.generator):
            raise RereadError("That writer cannot write questions. Give a chat model, a Flan-T5 or a server.")
    composer = composer_for(reader, text, seed, generator=generator, cloze=cloze)
    with progress.bar("writing", n) as advance:
        for _ in composer.compose(n, lambda: advance(0, f"{composer.rejected.total()} rejected")):
            advance()
    if not composer.kept:
        raise RereadError(f"No question could be made. {composer.shortfall} {composer.summary}".strip())
    if len(composer.kept) < n:
        logger.warning(
            f"Made {len(composer.kept)} of {n} questions. {composer.shortfall} {composer.summary}".strip()
        )
    elif composer.summary:
        logger.info(composer.summary)
    return numbered(composer.kept)


def check_request(n: object, *, has_writer: bool, cloze: bool) -> None:
    """It needs no model, so the command asks before it loads one."""
    if type(n) is not int or n < 1:
        raise RereadError(f"A quiz has 1 question or more, not {n!r}.")
    if has_writer and cloze:
        raise RereadError("Blanks need no writer: give --writer or --cloze, not both.")


def composer_for(
    reader: Reader,
    text: str,
    seed: int,
    *,
    generator: TextGenerator | None = None,
    cloze: bool = False,
    kept: Sequence[Question] = (),
) -> Composer:
    if reader.description.task != CHOICE:
        raise RereadError(f"A quiz needs a multiple-choice reader, and this one does {reader.task}.")
    rng, generator = random.Random(seed), None if cloze else generator or reader.generator
    writer: Writer
    if generator and generator.is_chat:
        writer = ChatWriter(generator)
    elif generator and can_ask(generator):
        writer = Asker(reader, generator, rng)
    else:
        writer = Cloze(reader, rng)
        if not cloze:
            logger.info("This model cannot write questions, so the quiz is of blanks.")
    return Composer(reader, writer, text, rng, kept)


def numbered(questions: Iterable[Question]) -> list[Question]:
    in_order = sorted(questions, key=lambda question: question.meta["offset"])
    metas = ({name: own for name, own in question.meta.items() if name != "offset"} for question in in_order)
    return [
        replace(question, id=f"q{n}", meta=meta)
        for n, (question, meta) in enumerate(zip(in_order, metas, strict=True), 1)
    ]

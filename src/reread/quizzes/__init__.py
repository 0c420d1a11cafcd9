"""Quizzes for a classroom: a writer drafts each question, and a reader proves it against the text."""

import logging
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reread.core import progress
from reread.core.errors import Remedy, RereadError
from reread.core.files import StrPath
from reread.core.question import Question
from reread.engines.base import TextGenerator
from reread.engines.http.api_keys import check_one_host
from reread.quizzes.asking import RuleBasedWriter, can_ask
from reread.quizzes.chat_writer import ChatWriter
from reread.quizzes.cloze import ClozeWriter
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
    generator = _generator_of(writer, reader) if writer else None
    composer = composer_for(reader, text, seed, generator=generator, cloze=cloze)
    with progress.bar("writing", n) as advance:
        for _ in composer.compose(n, lambda: advance(0, f"{composer.rejected.total()} rejected")):
            advance()
    explanation = f"{composer.shortfall} {composer.summary}".strip()
    if not composer.kept:
        raise RereadError(f"No question could be made. {explanation}")
    if len(composer.kept) < n:
        logger.warning(f"Made {len(composer.kept)} of {n} questions. {explanation}")
    elif composer.summary:
        logger.info(composer.summary)
    return numbered(composer.kept)


def check_request(n: object, *, has_writer: bool, cloze: bool) -> None:
    """Refuse settings that make no sense. This needs no model, so it can be done before one is loaded."""
    if type(n) is not int or n < 1:
        raise RereadError(f"A quiz has 1 question or more, not {n!r}.")
    if has_writer and cloze:
        raise RereadError("Blanks need no writer.", Remedy("Give {writer} or {cloze}, not both."))


def composer_for(
    reader: Reader,
    text: str,
    seed: int,
    *,
    generator: TextGenerator | None = None,
    cloze: bool = False,
    kept: Sequence[Question] = (),
) -> Composer:
    """A composer with the best writer there is: `generator`, the reader's model, or else blanks."""
    if reader.description.task != CHOICE:
        raise RereadError(f"A quiz needs a multiple-choice reader, and this one does {reader.task}.")
    rng = random.Random(seed)
    if cloze:
        generator = None
    elif generator is None:
        generator = reader.generator
    writer: Writer
    if generator and generator.is_chat:
        writer = ChatWriter(generator)
    elif generator and can_ask(generator):
        writer = RuleBasedWriter(reader, generator, rng)
    else:
        writer = ClozeWriter(reader, rng)
        if not cloze:
            logger.info("This model cannot write questions, so the quiz is of blanks.")
    return Composer(reader, writer, text, rng, kept)


def numbered(questions: Iterable[Question]) -> list[Question]:
    """The questions in the order of the text, with the ids q1, q2 and so on in place of their offsets."""
    in_order = sorted(questions, key=lambda question: question.meta["offset"])
    finished = []
    for number, question in enumerate(in_order, 1):
        meta = {name: value for name, value in question.meta.items() if name != "offset"}
        finished.append(replace(question, id=f"q{number}", meta=meta))
    return finished


def _generator_of(writer: StrPath | Reader, reader: Reader) -> TextGenerator:
    if not isinstance(writer, Reader):
        check_one_host([*reader.origin.models, str(writer)])
        writer = load(writer, scoring="letters")
    if not writer.generator:
        raise RereadError("That writer cannot write questions. Give a chat model, a Flan-T5 or a server.")
    return writer.generator

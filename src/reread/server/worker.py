"""The one thread that runs the model, and the bounded queue before it."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, NamedTuple, TypeVar

from reread.core.errors import RereadError, ServerError
from reread.core.question import Answer, Question
from reread.engines.base import GenerationRequest
from reread.evidence import explainer_for
from reread.reader.reader import Reader

T = TypeVar("T")

_WRITTEN_IN_A_TURN = 16


class Busy(Exception):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class _Waiting(NamedTuple):
    abstains: bool
    question: Question
    answer: asyncio.Future[Answer]


class Worker:
    """Its counts and its queue are touched only on the event loop, so they need no lock."""

    def __init__(self, reader: Reader, capacity: int) -> None:
        self.reader, self.capacity, self.waiting = reader, capacity, 0
        self._thread = ThreadPoolExecutor(1, "reread-model")
        self._pace = 1.0  # seconds that recent requests took, the wait included
        self._questions: list[_Waiting] = []
        self._answering: asyncio.Task[None] | None = None

    async def admit(self, work: Callable[[], Awaitable[T]]) -> T:
        """Do a request's work, unless the queue is full."""
        if self.waiting >= self.capacity:
            raise Busy("The queue is full. Try again shortly.", math.ceil(self._pace))
        self.waiting += 1
        started = time.monotonic()
        try:
            return await work()
        finally:
            self.waiting -= 1
            self._pace += (time.monotonic() - started - self._pace) / 4

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def answer(self, question: Question, *, abstains: bool) -> Answer:
        """Questions that wait together are answered together."""
        self._questions.append(
            own := _Waiting(abstains, question, asyncio.get_running_loop().create_future())
        )
        if self._answering is None or self._answering.done():
            self._answering = asyncio.create_task(self._answer_waiting())
        return await own.answer

    def taking_turns(self) -> Reader:
        """For long work in a thread of its own: each call of the model waits its turn like any other."""
        reader, generator = copy(self.reader), self.reader.generator

        def write(requests: Sequence[GenerationRequest]) -> list[str]:
            assert generator
            turns = (
                requests[i : i + _WRITTEN_IN_A_TURN] for i in range(0, len(requests), _WRITTEN_IN_A_TURN)
            )
            return [text for turn in turns for text in self._thread.submit(generator.write, turn).result()]

        def score(questions: Sequence[Question]) -> object:
            return self._thread.submit(self.reader.scorer.score, questions).result()

        reader.scorer, reader.generator = (
            _with(reader.scorer, score=score),
            generator and _with(generator, write=write),
        )
        reader.explainer = explainer_for(reader.scorer)  # the one by ablation would call the model itself
        return reader

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _answer_waiting(self) -> None:
        while self._questions:
            abstains = self._questions[0].abstains
            batch = [own for own in self._questions if own.abstains == abstains][: self.reader.scorer.at_once]
            batch.sort(key=lambda own: own.question.passage)  # those on one passage may share their work
            self._questions = [own for own in self._questions if not any(own is other for other in batch)]
            outcomes = await self.run(partial(_answers, self.reader.abstaining(abstains), batch))
            for own, outcome in zip(batch, outcomes, strict=True):
                with suppress(asyncio.InvalidStateError):  # its request was cancelled
                    (own.answer.set_result if isinstance(outcome, Answer) else own.answer.set_exception)(
                        outcome
                    )


def _answers(reader: Reader, batch: Sequence[_Waiting]) -> list[Any]:
    """An answer or an error for each. One bad question must not fail the others."""
    try:
        return list(reader.answer_all([own.question for own in batch]))
    except Exception as error:
        is_ones_own = isinstance(error, RereadError) and not isinstance(error, ServerError) and len(batch) > 1
        return [_answers(reader, [own])[0] for own in batch] if is_ones_own else [error] * len(batch)


def _with(original: T, **methods: object) -> T:
    vars(changed := copy(original)).update(methods)
    return changed

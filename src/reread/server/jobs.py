"""Runs jobs in the background. They take turns with single questions, and go on after a restart."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from reread.auditing.inspection import Inspection, inspect
from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats.prose import prose_of
from reread.formats.sources import in_memory
from reread.quizzes import composer_for
from reread.reader.reader import Reader
from reread.reader.undecided import UndecidedLimit
from reread.server import intake
from reread.server.job import Item, Job, State, Version, fields_of
from reread.server.store import Store
from reread.server.worker import Busy, Worker

logger = logging.getLogger(__name__)

_TURN = 4  # questions; a single one never waits for more of a job than this
_RUNNING = 2  # programs' jobs at once, and quizzes that are being written
_KEPT = 8  # programs' jobs that have failed, or whose result has been fetched

_MAY_BE_FATAL = (
    "The server died as it worked on this job, perhaps because of it. It waits until you start it again."
)
_OTHER_READER = (
    "This job was begun by another reader. Start the server with that one to go on, "
    "or start the job again, and this one will read all of it."
)


class _Halt(Exception):
    """Ends the writing of a quiz, from within its thread."""


class Jobs:
    """A job is changed only on the event loop."""

    def __init__(self, worker: Worker, store: Store) -> None:
        self.reader, self.worker, self.store = worker.reader, worker, store
        self.by_id = {job.id: job for job in sorted(store.jobs(), key=lambda job: job.created)}
        self._digest = self.reader.origin.digest
        self._unloaded = set(self.by_id)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._working: list[Job] = []
        self._writing, self._is_closing = asyncio.Semaphore(_RUNNING), False

    async def resume(self) -> None:
        for job in list(self.by_id.values()):
            if job.state == "running":
                await self.open(job.id)

    async def open(self, name: str) -> Job | None:
        if name in self._unloaded:
            items = await asyncio.to_thread(self.store.items, job := self.by_id[name])
            if name in self._unloaded:  # another request may have been quicker
                self._unloaded.remove(name)
                job.items = items
                await self._go_on(job)
        return self.by_id.get(name)

    async def add(self, job: Job, source: bytes) -> Job:
        if not job.owner:
            self.check_room()
            done_with = [old for old in self.by_id.values() if not old.owner and _is_done_with(old)]
            for old in done_with[: -_KEPT + 1]:
                self.delete(old)
        job.reader = self._digest
        self.store.add(job, source)
        self.by_id[job.id] = job
        if job.state == "review":
            await self.reread(job, {})
        self.wake(job)
        return job

    def check_room(self) -> None:
        """For one more job of a program's."""
        if sum(job.state == "running" and not job.owner for job in self.by_id.values()) >= _RUNNING:
            raise Busy(f"{_RUNNING} files are being read already. Try again when one is done.", 30)

    async def reread(self, job: Job, settings: Fields) -> None:
        """In a thread that is not the model's, so that no question waits for it."""
        self._set_first_turn(job, True)
        job.items, job.reading = await asyncio.to_thread(
            intake.for_review, job, self.store.source(job), self.reader, settings
        )
        job.settings, job.state, job.in_first_turn = dict(settings), "review", False
        await self._save_whole(job)

    async def start(self, job: Job) -> None:
        """At its owner's request. Another reader than began it reads all of it again."""
        if job.reader != self._digest:
            job.items = [_unread(item) for item in job.items]
            job.reader = self._digest
            await self._save_whole(job)
        self.set_state(job, "running")

    def save(self, job: Job, numbers: Iterable[int] = ()) -> None:
        job.revision += 1
        self.store.save(job, numbers)

    def set_state(self, job: Job, state: State, *messages: str) -> None:
        job.state, job.messages = state, list(messages)
        self.save(job)
        self.wake(job)

    def wake(self, job: Job) -> None:
        """Start on whatever it has to do. A quiz's edits are checked while it is still being written."""
        works = {job.id: self._read, f"{job.id} writing": self._write}
        wanted = (
            job.due() or (job.state == "running" and job.kind != "quiz"),
            job.state == "running" and job.kind == "quiz",
        )
        for (name, work), is_wanted in zip(works.items(), wanted, strict=True):
            if is_wanted and name not in self._tasks and self._is_kept(job):
                self._tasks[name] = asyncio.create_task(self._guarded(job, name, work))

    def delete(self, job: Job) -> None:
        self.store.delete(job)
        self.by_id.pop(job.id, None)
        self._unloaded.discard(job.id)

    def close(self) -> None:
        self._is_closing = True
        for task in self._tasks.values():
            task.cancel()
        for job in self._working:
            with suppress(RereadError):
                self._set_first_turn(job, False)

    async def _go_on(self, job: Job) -> None:
        """With what the last server left undone, unless that could kill this one or mix two readers."""
        if job.in_first_turn:
            job.messages = [_MAY_BE_FATAL]
            if job.state == "running":
                job.state = "stopped"
        elif job.state == "running" and job.reader != self._digest:
            if job.reader:
                job.state, job.messages = "stopped", [_OTHER_READER]  # not saved: the right reader goes on
            else:
                await self.start(job)
        else:
            if job.state == "review" and not job.reading:
                await self.reread(job, job.settings)
            self.wake(job)

    def _set_first_turn(self, job: Job, is_first: bool) -> None:
        if job.in_first_turn != is_first:
            job.in_first_turn = is_first
            self.save(job)

    def _is_kept(self, job: Job) -> bool:
        return job.id in self.by_id and not self._is_closing

    async def _save_whole(self, job: Job) -> None:
        job.revision += 1
        await asyncio.to_thread(self.store.save, job, range(len(job.items)))

    async def _guarded(self, job: Job, name: str, work: Callable[[Job], Awaitable[None]]) -> None:
        self._working.append(job)
        try:
            self._set_first_turn(job, True)
            await work(job)
            self._set_first_turn(job, False)
        except Exception as error:  # of any kind, or the page would wait for ever
            if not isinstance(error, RereadError):
                logger.exception("A job failed.")
            said = intake.for_the_page(error) if job.owner else str(error)
            job.state, job.in_first_turn = "failed", False
            job.messages = [
                said if isinstance(error, RereadError) else "The server failed. Its log has the cause."
            ]
            with suppress(RereadError):
                self.save(job)
            return
        finally:
            del self._tasks[name]
            self._working.remove(job)
        self.wake(job)

    async def _read(self, job: Job) -> None:
        if not job.reading and job.kind != "quiz":
            job.items, job.reading = await asyncio.to_thread(
                intake.strictly, job, self.store.source(job), self.reader
            )
            await self._save_whole(job)
        reader = self.reader.abstaining(job.settings.get("abstain", False))
        limit = UndecidedLimit()
        while self._is_kept(job) and (turn := {number: job.items[number] for number in job.due()[:_TURN]}):
            started, questions = time.monotonic(), [item.question for item in turn.values() if item.question]
            results = await self.worker.run(partial(_results, reader, questions, audits=job.kind != "answer"))
            job.seconds_each = _mean(job.seconds_each, (time.monotonic() - started) / len(turn))
            for result in results:
                limit.count(result.answer)
            job.in_first_turn = False
            unchanged = [number for number in turn if job.items[number : number + 1] == [turn[number]]]
            for (number, item), result in zip(turn.items(), results, strict=True):
                if number in unchanged:
                    job.items[number] = replace(item, now=replace(item.now, result=result))
            self.save(job, unchanged)
        if job.state == "running" and job.kind != "quiz" and self._is_kept(job):
            self.set_state(job, "finished")

    async def _write(self, job: Job) -> None:
        loop, wanted, started = asyncio.get_running_loop(), job.settings["wanted"], time.monotonic()

        async def arrive(question: Question) -> None:
            nonlocal started
            job.in_first_turn = False
            job.items.append(Item("", Version(fields_of(question))))
            job.seconds_each, started = _mean(job.seconds_each, time.monotonic() - started), time.monotonic()
            self.save(job, [len(job.items) - 1])

        def go_on() -> None:
            if job.state != "running" or not self._is_kept(job):
                raise _Halt

        def write(missing: int, earlier: Sequence[Question], near: Sequence[int]) -> tuple[str, str]:
            text = prose_of(in_memory(self.store.source(job), "The file", job.name))
            composer = composer_for(self.worker.taking_turns(), text, job.settings["seed"], kept=earlier)
            for question in composer.compose(missing, go_on, near):
                asyncio.run_coroutine_threadsafe(arrive(question), loop).result()
            return composer.shortfall * (len(composer.kept) < len(earlier) + missing), composer.summary

        async with self._writing:
            job.settings["seed"] += 1  # or a second round would try the first one's drafts
            written = [Question(**(*item.before, item.now)[0].fields) for item in job.items]
            missing = wanted - len(job.items)
            near = job.settings.get("near", [])[::-1][:missing]  # where the latest to be replaced were
            with suppress(_Halt):
                shortfall, summary = await asyncio.to_thread(write, missing, written, near)
                if job.settings["wanted"] == wanted and job.state == "running":
                    job.settings |= {"wanted": len(job.items), "near": []}
                    self.set_state(
                        job,
                        "finished",
                        *filter(None, [shortfall and f"No more could be written. {shortfall}", summary]),
                    )


def _results(reader: Reader, questions: Sequence[Question], *, audits: bool) -> list[Inspection]:
    """A question with no key is only answered."""
    keyed = [audits and question.correct is not None for question in questions]
    inspected = inspect(reader, [own for own, is_keyed in zip(questions, keyed, strict=True) if is_keyed])
    answered = reader.answer_all(
        [own for own, is_keyed in zip(questions, keyed, strict=True) if not is_keyed]
    )
    return [next(inspected) if is_keyed else Inspection(next(answered)) for is_keyed in keyed]


def _is_done_with(job: Job) -> bool:
    return job.is_fetched or job.state == "failed"


def _unread(item: Item) -> Item:
    before = tuple(replace(version, result=None) for version in item.before)
    return replace(item, now=replace(item.now, result=None), before=before)


def _mean(so_far: float | None, latest: float) -> float:
    return latest if so_far is None else so_far + (latest - so_far) / 4

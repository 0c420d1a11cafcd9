"""Whole files, answered or audited in the background. They take turns with single questions."""

import asyncio
import logging
import secrets
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from reread.auditing import findings as audit
from reread.auditing.inspection import inspect
from reread.core import limits
from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats import read_bytes
from reread.outputs import saving, spreadsheet
from reread.reader.reader import Reader
from reread.server.worker import Busy, Worker

logger = logging.getLogger(__name__)

_TURN = 4  # questions; a single one never waits for more of a job than this
_RUNNING, _KEPT = 2, 8
_NAME = "the uploaded file"


class Job:
    def __init__(self, kind: str) -> None:
        self.id, self.kind, self.state = secrets.token_urlsafe(12), kind, "running"
        self.questions: list[Question] = []
        self.results: list[Any] = []
        self.messages: list[str] = []
        self._started = time.monotonic()

    def status(self) -> dict[str, Any]:
        done, total = len(self.results), len(self.questions)
        left = (time.monotonic() - self._started) * (total - done) / done if done else None
        progress = {"done": done, "total": total, "seconds_left": left}
        return {"id": self.id, "kind": self.kind, "state": self.state, **progress, "messages": self.messages}

    def stop(self) -> None:
        if self.state == "running":
            self.state, self.messages = "stopped", ["Stopped."]

    async def run(self, data: bytes, reader: Reader, worker: Worker) -> None:
        work = partial(inspect, reader) if self.kind == "audit" else reader.answer_all
        try:
            self.questions, notices = await worker.run(partial(self._read, data, reader))
            while self.state == "running" and (done := len(self.results)) < len(self.questions):
                turn = self.questions[done : done + _TURN]
                self.results += await worker.run(partial(list, work(turn)))
            if self.state == "running":
                self.state, self.messages = "finished", await worker.run(self._summary) + notices
        except RereadError as error:
            self.state, self.messages = "failed", [str(error)]
        except Exception:  # or the page would wait for ever
            logger.exception("A job failed.")
            self.state, self.messages = "failed", ["The server failed. Its log has the cause."]

    def file(self, suffix: str) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / f"result.{suffix}"
            spreadsheet.check_fits(path, self.questions)
            if self.kind == "audit":
                saving.save_audit(path, audit.assemble(self.questions, self.results), _NAME)
            else:
                saving.save_answers(path, self.questions, self.results, _NAME)
            return path.read_bytes()

    def _read(self, data: bytes, reader: Reader) -> tuple[list[Question], list[str]]:
        questions, notices = read_bytes(data, "The file")
        if len(questions) > limits.UPLOAD_QUESTIONS:
            raise RereadError(f"The file has over {limits.UPLOAD_QUESTIONS:,} questions. Use the command.")
        check = partial(audit.auditable, reader) if self.kind == "audit" else reader.checked
        return check(questions), notices

    def _summary(self) -> list[str]:
        if self.kind == "audit":
            return audit.assemble(self.questions, self.results).summary
        return [f"Answered {len(self.results):,} questions."]


class Jobs:
    """Those that run, and the last few that ended."""

    def __init__(self, reader: Reader, worker: Worker) -> None:
        self.reader, self.worker = reader, worker
        self.by_id: dict[str, Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, kind: str, data: bytes, reader: Reader) -> Job:
        if len(self._tasks) >= _RUNNING:
            raise Busy(f"{_RUNNING} files are being read already. Try again when one is done.", 30)
        for ended in [job for job in self.by_id.values() if job.state != "running"][: -_KEPT + 1]:
            del self.by_id[ended.id]
        job = Job(kind)
        self.by_id[job.id] = job
        task = asyncio.create_task(job.run(data, reader, self.worker))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return job

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

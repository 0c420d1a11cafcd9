"""The page's own routes. They may change with the page, so they are not part of the API."""

import asyncio
import hashlib
import secrets
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

import reread
from reread.core import limits, progress
from reread.core.errors import RereadError
from reread.outputs.explanation import EVIDENCE_NOTE
from reread.outputs.templates import page
from reread.server import downloads, editing
from reread.server.dependencies import NamedJob, Service, attachment
from reread.server.job import Job
from reread.server.views import JobView, Show, summary

_SCRIPTS = [
    "dom.js",
    "card.js",
    "server.js",
    "ask.js",
    "editor.js",
    "item.js",
    "reading.js",
    "job.js",
    "app.js",
]

router = APIRouter(include_in_schema=False)


async def _owner(x_reread_browser: Annotated[str, Header(min_length=16)]) -> str:
    return hashlib.sha256(x_reread_browser.encode()).hexdigest()


Owner = Annotated[str, Depends(_owner)]
Name = Annotated[str, Query(max_length=300)]


class Reading(BaseModel):
    sheet: str | None = None
    columns: dict[str, str | list[str]] | None = None
    keys: str | None = None
    multiple: bool = False
    fill_passages: bool = True
    keep_html: bool = False


class Edit(BaseModel):
    passage: str | None = None
    question: str | None = None
    options: list[str] | None = None
    correct: list[int] | None = None
    multiple: bool | None = None


class Passage(BaseModel):
    text: str = Field(min_length=1, max_length=limits.PASSAGE_CHARACTERS)


@router.get("/")
def home() -> HTMLResponse:
    data = {"examples": _examples(), "upload_bytes": limits.UPLOAD_BYTES}
    return HTMLResponse(
        page("app.html", _SCRIPTS, title="reread", note=EVIDENCE_NOTE, data=data, most=limits.QUIZ_QUESTIONS)
    )


@router.get("/work")
async def own_jobs(owner: Owner, service: Service) -> object:
    return [
        summary(job) for job in reversed(service.by_id.values()) if secrets.compare_digest(job.owner, owner)
    ]


@router.post("/work/check")
async def start_check(name: Name, request: Request, owner: Owner, service: Service) -> object:
    return summary(await service.add(Job("audit", name, owner, state="review"), await request.body()))


@router.post("/work/quiz")
async def start_quiz(
    name: Name,
    n: Annotated[int, Query(ge=1, le=limits.QUIZ_QUESTIONS)],
    request: Request,
    owner: Owner,
    service: Service,
) -> object:
    job = Job("quiz", name, owner, settings={"wanted": n, "seed": secrets.randbelow(2**31)})
    return summary(await service.add(job, await request.body()))


@router.get("/work/{job_id}")
async def view(
    job: NamedJob,
    show: Show = "findings",
    start: Annotated[int, Query(ge=0)] = 0,
    search: Name = "",
    seen: str = "",
) -> object:
    """Nothing, if the revision that was `seen` is still the latest."""
    return (
        None
        if seen == (revision := str(job.revision))
        else await asyncio.to_thread(JobView(job).view, show, start, search) | {"revision": revision}
    )


@router.delete("/work/{job_id}")
async def delete(job: NamedJob, owner: Owner, service: Service) -> None:
    if not secrets.compare_digest(job.owner, owner):
        raise HTTPException(403, "Only the browser that made this can delete it.")
    service.delete(job)


@router.put("/work/{job_id}/reading")
async def read_again(reading: Reading, job: NamedJob, service: Service) -> None:
    if job.kind == "quiz" or job.state == "running":
        raise RereadError("Stop the check before you change how the file is read.")
    await service.reread(job, reading.model_dump(exclude_defaults=True))


@router.put("/work/{job_id}/passage")
async def give_passage(passage: Passage, job: NamedJob, service: Service) -> None:
    """To the questions that have none."""
    service.save(job, editing.give_passage(JobView(job), "", passage.text))
    service.wake(job)


@router.put("/work/{job_id}/state")
async def start_or_stop(to: Literal["running", "stopped"], job: NamedJob, service: Service) -> None:
    if to == "running":
        await service.start(job)
    elif job.state == "running":
        service.set_state(job, to)


@router.put("/work/{job_id}/items/{number}")
async def edit(number: int, changes: Edit, job: NamedJob, service: Service) -> None:
    service.save(
        job, editing.edit(_board(job, number), number, changes.model_dump(exclude_none=True), service.reader)
    )
    service.wake(job)


@router.post("/work/{job_id}/items/{number}/{action}")
async def act(number: int, action: editing.Action, job: NamedJob, service: Service) -> None:
    service.save(job, editing.act(_board(job, number), number, action, service.reader))
    service.wake(job)


@router.get("/work/{job_id}/bank")
async def bank(
    job: NamedJob, format: Literal["xlsx", "csv", "tsv", "jsonl", "docx", "xml", "gift", "zip"]
) -> Response:
    return attachment(await asyncio.to_thread(downloads.bank, job, format), f"questions.{format}")


@router.get("/work/{job_id}/findings")
async def findings(job: NamedJob, format: Literal["xlsx", "csv", "html", "jsonl"]) -> Response:
    return attachment(await asyncio.to_thread(downloads.findings, job, format), f"findings.{format}")


def _board(job: Job, number: int) -> JobView:
    if not 0 <= number < len(job.items):
        raise HTTPException(404, "There is no such question.")
    return JobView(job)


@cache
def _examples() -> Sequence[dict[str, Any]]:
    with progress.shown(False):
        sample = reread.read_questions(Path(reread.__file__).parent / "sample" / "test.csv")
    return [{"passage": q.passage, "question": q.question, "options": q.options} for q in sample[::5]]

"""The routes that only the page needs: its views, review and edits. They may change with it."""

import asyncio
import secrets
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from pydantic import BaseModel, Field

from reread.core import limits
from reread.core.errors import RereadError
from reread.outputs.explanation import explain
from reread.server import downloads, editing
from reread.server.dependencies import AllJobs, Browser, RequestedJob, RequestedReader, require_browser
from reread.server.job import Job
from reread.server.schemas import QuestionRecord
from reread.server.status import status_of
from reread.server.views import JobView, Show

_BROWSERS_ONLY = [Depends(require_browser)]

router = APIRouter(include_in_schema=False)


class ReadingSettings(BaseModel):
    """Those of `ReadOptions` that can be chosen on the page."""

    sheet: str | None = None
    columns: dict[str, str | list[str]] | None = None
    keys: str | None = None
    multiple: bool = False
    fill_passages: bool = True
    keep_html: bool = False


class Edit(BaseModel):
    """The parts of a question that are to change."""

    passage: str | None = None
    question: str | None = None
    options: list[str] | None = None
    correct: list[int] | None = None
    multiple: bool | None = None


class Passage(BaseModel):
    text: str = Field(min_length=1, max_length=limits.PASSAGE_CHARACTERS)


@router.post("/explain")
async def explained_answer(record: QuestionRecord, jobs: AllJobs, reader: RequestedReader) -> object:
    """Answer one question, as a card for the page to draw."""
    question = record.to_question()
    with jobs.worker.place_in_queue():
        answer = await jobs.worker.answer(question, abstains=reader.abstains)
    return await asyncio.to_thread(explain, question, answer)


@router.get("/work", dependencies=_BROWSERS_ONLY)
async def list_jobs(browser: Browser, jobs: AllJobs) -> object:
    """List the jobs that this browser made, the newest first."""
    return [
        {"id": job.id, "kind": job.kind, "name": job.name, "created": job.created, "state": job.state}
        for job in reversed(jobs.by_id.values())
        if secrets.compare_digest(job.owner, browser)
    ]


@router.get("/work/{job_id}", dependencies=_BROWSERS_ONLY)
async def view_job(
    job: RequestedJob,
    show: Show = "findings",
    start: Annotated[int, Query(ge=0)] = 0,
    search: Annotated[str, Query(max_length=300)] = "",
    seen: str = "",
) -> object:
    """Give a job's status and a page of its questions, or null if the revision `seen` is still the latest."""
    revision = str(job.revision)  # as a number, it is too long for JavaScript
    if seen == revision:
        return None
    # Every snapshot is taken before the first wait, so that they are all of one revision.
    details = {
        "name": job.name,
        "revision": revision,
        "settings": job.settings,
        "reading": job.reading,
        "is_busy": job.state == "running" or bool(job.due()),
    }
    view = JobView(job)
    status = await status_of(job)
    listing = await asyncio.to_thread(view.listing, show, start, search)
    return status.model_dump() | details | listing


@router.put("/work/{job_id}/reading", dependencies=_BROWSERS_ONLY)
async def read_again(settings: ReadingSettings, job: RequestedJob, jobs: AllJobs) -> None:
    """Read the job's file in another way."""
    if job.kind == "quiz" or job.state == "running":
        raise RereadError("Stop the check before you change how the file is read.")
    await jobs.read_for_review(job, settings.model_dump(exclude_defaults=True))


@router.put("/work/{job_id}/passage", dependencies=_BROWSERS_ONLY)
async def give_passage(passage: Passage, job: RequestedJob, jobs: AllJobs) -> None:
    """Give a passage to the questions that have none."""
    jobs.save(job, editing.replace_passage(job, "", passage.text))
    jobs.wake(job)


@router.put("/work/{job_id}/items/{number}", dependencies=_BROWSERS_ONLY)
async def edit_item(number: int, changes: Edit, job: RequestedJob, jobs: AllJobs) -> None:
    _check_number(job, number)
    jobs.save(job, editing.edit(job, number, changes.model_dump(exclude_none=True), jobs.reader))
    jobs.wake(job)


@router.post("/work/{job_id}/items/{number}/{action}", dependencies=_BROWSERS_ONLY)
async def act_on_item(number: int, action: editing.Action, job: RequestedJob, jobs: AllJobs) -> None:
    _check_number(job, number)
    jobs.save(job, editing.act(job, number, action, jobs.reader))
    jobs.wake(job)


@router.get("/work/{job_id}/bank", dependencies=_BROWSERS_ONLY)
async def download_bank(
    job: RequestedJob, format: Literal["xlsx", "csv", "tsv", "jsonl", "docx", "xml", "gift", "zip"]
) -> Response:
    """Download the questions as they now stand."""
    content = await asyncio.to_thread(downloads.bank, job, format)
    return downloads.attachment(content, f"questions.{format}")


def _check_number(job: Job, number: int) -> None:
    if not 0 <= number < len(job.items):
        raise HTTPException(404, "There is no such question.")

"""The routes of the API. None of them takes a path or a model's name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from reread.auditing.findings import assemble
from reread.core import limits
from reread.core.errors import RereadError, ServerError, excerpt
from reread.core.question import Answer, Question
from reread.formats import records
from reread.outputs.explanation import explain
from reread.outputs.templates import page
from reread.reader.reader import Reader
from reread.server import downloads, workbench
from reread.server.dependencies import NamedJob, Service, attachment
from reread.server.guard import Guard
from reread.server.intake import for_the_page
from reread.server.job import Job
from reread.server.jobs import Jobs
from reread.server.schemas import AnswerRecord, Health, JobStatus, Problem, QuestionRecord
from reread.server.store import Store
from reread.server.worker import Busy, Worker
from reread.text.counting import counted

Format = Literal["xlsx", "csv", "html", "jsonl"]

_DESCRIPTION = (
    "Answers multiple-choice questions about a text. Where the server has a token, send it as "
    "'Authorization: Bearer TOKEN'."
)
_PROBLEMS = {413: "The body is too large.", 422: "Bad input.", 503: "The queue is full: see Retry-After."}
_REFUSALS: dict[int | str, Any] = {
    code: {"model": Problem, "description": why} for code, why in _PROBLEMS.items()
}
_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter()


def create_app(
    reader: Reader, *, token: str | None = None, queue: int = 64, store: Store | None = None
) -> FastAPI:
    reader.require_questions("The server")
    jobs = Jobs(Worker(reader, queue), store or Store(None))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await jobs.resume()
        yield
        jobs.close()
        jobs.worker.close()

    # FastAPI's own docs pages load from a CDN.
    about = {"title": "reread", "version": version("reread"), "description": _DESCRIPTION}
    app = FastAPI(**about, lifespan=lifespan, docs_url=None, redoc_url=None)  # type: ignore[arg-type]
    app.state.jobs = jobs
    app.include_router(router)
    app.include_router(workbench.router)
    app.add_middleware(Guard, token=token)
    for kind in (RereadError, RequestValidationError, Busy, 400):
        app.add_exception_handler(kind, _refuse)
    return app


async def _reader(
    service: Service,
    abstain: Annotated[
        bool | None, Query(description="Choose nothing where the passage does not say.")
    ] = None,
) -> Reader:
    return service.reader if abstain is None else service.reader.abstaining(abstain)


Asked = Annotated[Reader, Depends(_reader)]


async def _programs_job(job: NamedJob) -> Job:
    if job.owner:
        raise HTTPException(404, "There is no such job: this one belongs to the page.")
    return job


ProgramsJob = Annotated[Job, Depends(_programs_job)]


@router.post("/answer", response_model=AnswerRecord, response_model_exclude_unset=True, responses=_REFUSALS)
async def answer(record: QuestionRecord, service: Service, reader: Asked) -> object:
    """Answer one question."""
    return (await _answered(service, reader, _question(record))).to_record()


@router.post(
    "/answers", response_model=list[AnswerRecord], response_model_exclude_unset=True, responses=_REFUSALS
)
async def answers(
    batch: Annotated[list[QuestionRecord], Body(max_length=limits.BATCH)], service: Service, reader: Asked
) -> object:
    """Answer up to 64 questions, in their order."""
    questions = [_question(record, f"Question {number}: ") for number, record in enumerate(batch, 1)]
    found = await service.worker.admit(lambda: service.worker.run(lambda: list(reader.answer_all(questions))))
    return [own.to_record() for own in found]


@router.post("/explain", include_in_schema=False)
async def explanation(record: QuestionRecord, service: Service, reader: Asked) -> object:
    """For the page alone."""
    question = _question(record)
    return await asyncio.to_thread(explain, question, await _answered(service, reader, question))


@router.post(
    "/jobs",
    status_code=202,
    response_model=JobStatus,
    responses=_REFUSALS,
    openapi_extra={"requestBody": _FILE},
)
async def start_job(
    kind: Literal["answer", "audit"], request: Request, service: Service, reader: Asked
) -> object:
    """Start to answer or audit a file of questions. The body is the file itself."""
    job = Job(kind, "the uploaded file", "", settings={"abstain": reader.abstains})
    return await _status(await service.add(job, await request.body()))


@router.get("/jobs/{job_id}", response_model=JobStatus, responses={422: _REFUSALS[422]})
async def job_status(job: ProgramsJob) -> object:
    """How far a job has come."""
    return await _status(job)


@router.post("/jobs/{job_id}/stop", response_model=JobStatus, responses={422: _REFUSALS[422]})
async def stop_job(job: ProgramsJob, service: Service) -> object:
    """Stop a job that is running."""
    if job.state == "running":
        service.set_state(job, "stopped", "Stopped.")
    return await _status(job)


@router.post("/jobs/{job_id}/start", response_model=JobStatus, responses=_REFUSALS)
async def restart_job(job: ProgramsJob, service: Service) -> object:
    """Go on with a job that has stopped or failed."""
    if job.state in ("stopped", "failed"):
        service.check_room()
        await service.start(job)
    return await _status(job)


@router.delete("/jobs/{job_id}", status_code=204, responses={422: _REFUSALS[422]})
async def delete_job(job: ProgramsJob, service: Service) -> None:
    """Delete a job, with its file and its result."""
    service.delete(job)


@router.get("/jobs/{job_id}/result", response_class=Response, responses={200: _FILE} | _REFUSALS)
async def job_result(job: ProgramsJob, service: Service, format: Format = "jsonl") -> Response:
    """The file that `reread answer` or `reread audit` would write with -o."""
    if job.state != "finished":
        raise HTTPException(409, f"This job has no result: it is {job.state}.")
    result = await asyncio.to_thread(downloads.findings, job, format)
    job.is_fetched = True
    with suppress(RereadError):  # a full disk must not keep a result from its owner
        service.save(job)
    return attachment(result, f"{job.kind}.{format}")


@router.get("/health")
async def health(service: Service) -> Health:
    """It answers at once, however busy the model is."""
    return Health(waiting=service.worker.waiting)


@router.get("/docs", include_in_schema=False)
def docs(request: Request) -> HTMLResponse:
    return HTMLResponse(page("api.html", title="The reread API", api=request.app.openapi()))


async def _answered(service: Jobs, reader: Reader, question: Question) -> Answer:
    return await service.worker.admit(partial(service.worker.answer, question, abstains=reader.abstains))


async def _status(job: Job) -> dict[str, Any]:
    messages = job.messages
    if job.state == "finished":
        results = [item.now.result for item in job.items if item.now.result]
        messages = [f"Answered {counted(len(results), 'question')}."]
        if job.kind == "audit":
            questions = [item.question for item in job.items if item.question]
            messages = (await asyncio.to_thread(assemble, questions, results)).summary
        messages += job.reading["notices"]
    return {"id": job.id, "kind": job.kind, "state": job.state, **job.progress, "messages": messages}


def _question(record: QuestionRecord, place: str = "") -> Question:
    try:
        return records.questions(dict(record))[0]
    except RereadError as error:
        raise RereadError(f"{place}{error}") from error


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    said = for_the_page(error) if "x-reread-browser" in request.headers else str(error)
    if isinstance(error, Busy):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": str(error.seconds)})
    if isinstance(error, ServerError):
        return JSONResponse({"detail": said}, 502)
    if isinstance(error, RequestValidationError):
        causes = (
            f"{excerpt('.'.join(map(str, found['loc'])), 80)}: {found['msg']}."
            for found in error.errors()[:5]
        )
        return JSONResponse({"detail": " ".join(causes)}, 422)
    # FastAPI's own 400 is for a body that is not even text, or is nested too deeply.
    return JSONResponse({"detail": said if isinstance(error, RereadError) else "The body is not JSON."}, 422)

"""The routes. None of them takes a path or a model's name."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

import reread
from reread.core import limits, progress
from reread.core.errors import RereadError, ServerError, excerpt
from reread.core.question import Question
from reread.formats import records
from reread.outputs.explanation import EVIDENCE_NOTE, explain
from reread.outputs.templates import page
from reread.reader.reader import Reader
from reread.server.guard import Guard
from reread.server.jobs import Job, Jobs
from reread.server.schemas import AnswerRecord, Health, JobStatus, Problem, QuestionRecord
from reread.server.worker import Busy, Worker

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


def create_app(reader: Reader, *, token: str | None = None, queue: int = 16) -> FastAPI:
    reader.require_questions("The server")
    jobs = Jobs(reader, Worker(queue))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        jobs.cancel()
        jobs.worker.close()

    # FastAPI's own docs pages load from a CDN.
    about = {"title": "reread", "version": version("reread"), "description": _DESCRIPTION}
    app = FastAPI(**about, lifespan=lifespan, docs_url=None, redoc_url=None)  # type: ignore[arg-type]
    app.state.jobs = jobs
    app.include_router(router)
    app.add_middleware(Guard, token=token)
    for kind in (RereadError, RequestValidationError, Busy, 400):
        app.add_exception_handler(kind, _refuse)
    return app


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


Service = Annotated[Jobs, Depends(_jobs)]


async def _reader(
    service: Service,
    abstain: Annotated[
        bool | None, Query(description="Choose nothing where the passage does not say.")
    ] = None,
) -> Reader:
    return service.reader if abstain is None else service.reader.abstaining(abstain)


Asked = Annotated[Reader, Depends(_reader)]


async def _job(job_id: str, service: Service) -> Job:
    if job_id not in service.by_id:
        raise HTTPException(404, "There is no such job. Only the last few are kept.")
    return service.by_id[job_id]


NamedJob = Annotated[Job, Depends(_job)]


@router.post("/answer", response_model=AnswerRecord, response_model_exclude_unset=True, responses=_REFUSALS)
async def answer(record: QuestionRecord, service: Service, reader: Asked) -> object:
    """Answer one question."""
    question = _question(record)
    return (await service.worker.admit(lambda: reader.answer(question))).to_record()


@router.post(
    "/answers", response_model=list[AnswerRecord], response_model_exclude_unset=True, responses=_REFUSALS
)
async def answers(
    batch: Annotated[list[QuestionRecord], Body(max_length=limits.BATCH)], service: Service, reader: Asked
) -> object:
    """Answer up to 64 questions, in their order."""
    questions = [_question(record, f"Question {number}: ") for number, record in enumerate(batch, 1)]
    return await service.worker.admit(lambda: [found.to_record() for found in reader.answer_all(questions)])


@router.post("/explain", include_in_schema=False)
async def explanation(record: QuestionRecord, service: Service, reader: Asked) -> object:
    """For the page alone."""
    question = _question(record)
    return await service.worker.admit(lambda: explain(question, reader.answer(question)))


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
    return service.start(kind, await request.body(), reader).status()


@router.get("/jobs/{job_id}", response_model=JobStatus, responses={422: _REFUSALS[422]})
async def job_status(job: NamedJob) -> object:
    """How far a job has come."""
    return job.status()


@router.post("/jobs/{job_id}/stop", response_model=JobStatus, responses={422: _REFUSALS[422]})
async def stop_job(job: NamedJob) -> object:
    """Stop a job that is running."""
    job.stop()
    return job.status()


@router.get("/jobs/{job_id}/result", response_class=Response, responses={200: _FILE} | _REFUSALS)
async def job_result(job: NamedJob, service: Service, format: Format = "jsonl") -> Response:
    """The file that `reread answer` or `reread audit` would write with -o."""
    if job.state != "finished":
        raise HTTPException(409, f"This job has no result: it is {job.state}.")
    content = await service.worker.admit(lambda: job.file(format))
    disposition = {"Content-Disposition": f'attachment; filename="{job.kind}.{format}"'}
    return Response(content, headers=disposition, media_type="application/octet-stream")


@router.get("/health")
async def health(service: Service) -> Health:
    """It answers at once, however busy the model is."""
    return Health(waiting=service.worker.waiting)


@router.get("/", include_in_schema=False)
def home() -> HTMLResponse:
    values = {"title": "reread", "note": EVIDENCE_NOTE, "formats": get_args(Format), "examples": _examples()}
    return HTMLResponse(page("app.html", ["card.js", "app.js"], **values))


@router.get("/docs", include_in_schema=False)
def docs(request: Request) -> HTMLResponse:
    return HTMLResponse(page("api.html", title="The reread API", api=request.app.openapi()))


@cache
def _examples() -> Sequence[dict[str, Any]]:
    with progress.shown(False):
        sample = reread.read_questions(Path(reread.__file__).parent / "sample" / "test.csv")
    return [{"passage": q.passage, "question": q.question, "options": q.options} for q in sample[::5]]


def _question(record: QuestionRecord, place: str = "") -> Question:
    try:
        return records.questions(dict(record))[0]
    except RereadError as error:
        raise RereadError(f"{place}{error}") from error


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, Busy):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": str(error.seconds)})
    if isinstance(error, ServerError):
        return JSONResponse({"detail": str(error)}, 502)
    if isinstance(error, RequestValidationError):
        causes = (
            f"{excerpt('.'.join(map(str, found['loc'])), 80)}: {found['msg']}."
            for found in error.errors()[:5]
        )
        return JSONResponse({"detail": " ".join(causes)}, 422)
    # FastAPI's own 400 is for a body that is not even text, or is nested too deeply.
    return JSONResponse(
        {"detail": str(error) if isinstance(error, RereadError) else "The body is not JSON."}, 422
    )

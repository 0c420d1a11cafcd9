"""The application: the API's routes and the page's, behind one guard, over one reader."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError

from reread.core.errors import RereadError
from reread.reader.reader import Reader
from reread.server import pages, workbench
from reread.server.api import router
from reread.server.guard import Guard
from reread.server.jobs import Jobs
from reread.server.refusals import refuse
from reread.server.store import Store
from reread.server.worker import Worker

_DESCRIPTION = (
    "Answers multiple-choice questions about a text. Where the server has a token, send it as "
    "'Authorization: Bearer TOKEN'."
)


def create_app(
    reader: Reader, *, token: str | None = None, queue: int = 64, store: Store | None = None
) -> FastAPI:
    """Make the server's application. With no `store`, its jobs last only as long as it does."""
    reader.require_questions("The server")
    worker = Worker(reader, queue)
    jobs = Jobs(worker, store or Store(None))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await jobs.resume()
        yield
        jobs.close()
        worker.close()

    app = FastAPI(
        title="reread",
        version=version("reread"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's pages of documentation load from a CDN
        redoc_url=None,
    )
    app.state.jobs = jobs
    app.include_router(router)
    app.include_router(pages.router)
    app.include_router(workbench.router)
    app.add_middleware(Guard, token=token, public_paths=pages.PUBLIC_PATHS)
    for failure in (RereadError, RequestValidationError, 400):
        app.add_exception_handler(failure, refuse)
    return app

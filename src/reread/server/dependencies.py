"""What FastAPI hands to the routes: the server's jobs, its reader, who is asking, and for which job."""

import hashlib
from typing import Annotated

from fastapi import Depends, Header, HTTPException, Query, Request

from reread.reader.reader import Reader
from reread.server.job import Job
from reread.server.jobs import Jobs


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


AllJobs = Annotated[Jobs, Depends(_jobs)]


async def _reader(
    jobs: AllJobs,
    abstain: Annotated[
        bool | None, Query(description="Choose nothing where the passage does not say.")
    ] = None,
) -> Reader:
    return jobs.reader if abstain is None else jobs.reader.abstaining(abstain)


RequestedReader = Annotated[Reader, Depends(_reader)]


async def _browser(
    x_reread_browser: Annotated[str | None, Header(min_length=16, include_in_schema=False)] = None,
) -> str:
    """A digest of the key that the page sends with each request. It is empty for a program."""
    if x_reread_browser is None:
        return ""
    return hashlib.sha256(x_reread_browser.encode()).hexdigest()


Browser = Annotated[str, Depends(_browser)]


async def require_browser(browser: Browser) -> None:
    if not browser:
        raise HTTPException(422, "This route is for the server's page.")


async def _job(job_id: str, jobs: AllJobs, browser: Browser) -> Job:
    """The job in the path. A browser finds only browsers' jobs, and a program only programs'."""
    job = await jobs.open(job_id)
    if job is None:
        raise HTTPException(404, "There is no such job. It may have been deleted.")
    if job.owner and not browser:
        raise HTTPException(404, "There is no such job: this one belongs to the page.")
    if browser and not job.owner:
        raise HTTPException(404, "There is no such job: this one belongs to a program.")
    return job


RequestedJob = Annotated[Job, Depends(_job)]

"""What the routes of the API and of the page both need."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response

from reread.server.job import Job
from reread.server.jobs import Jobs


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


Service = Annotated[Jobs, Depends(_jobs)]


async def _job(job_id: str, service: Service) -> Job:
    if (job := await service.open(job_id)) is None:
        raise HTTPException(404, "There is no such job. It may have been deleted.")
    return job


NamedJob = Annotated[Job, Depends(_job)]


def attachment(content: bytes, name: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=disposition, media_type="application/octet-stream")

"""A job's status, which programs and the page both get."""

import asyncio
from collections.abc import Sequence

from reread.auditing.bias import biases
from reread.auditing.findings import assemble
from reread.server.job import Item, Job
from reread.server.schemas import JobStatus
from reread.text.counting import counted


async def status_of(job: Job) -> JobStatus:
    """A snapshot of the job as it is when this is called. Only its summary is worked out in a thread."""
    items = [item for item in job.items if item.question]
    if job.kind == "quiz":
        done = len(items)
        total = done + max(0, job.settings["wanted"] - len(job.items))
    else:
        done = sum(1 for item in items if item.now.result)
        total = len(items)
    status = JobStatus(
        id=job.id,
        kind=job.kind,
        state=job.state,
        done=done,
        total=total,
        seconds_left=None if job.seconds_each is None else job.seconds_each * (total - done),
        messages=list(job.messages),
    )
    if job.state == "finished" and job.kind != "quiz":
        if job.owner:  # the page lists the findings themselves
            status.messages += await asyncio.to_thread(_biases_of_the_keys, items)
        else:
            status.messages = await asyncio.to_thread(_summary, job, items)
    elif job.state == "stopped" and not (job.owner or job.messages):
        status.messages = ["Stopped."]
    return status


def _summary(job: Job, items: Sequence[Item]) -> list[str]:
    """What the command would print about the file, with the notices of how it was read."""
    questions = [item.question for item in items if item.question]
    results = [item.now.result for item in items if item.now.result]
    if job.kind == "audit":
        summary = assemble(questions, results).summary
    else:
        summary = [f"Answered {counted(len(results), 'question')}."]
    return summary + job.reading["notices"]


def _biases_of_the_keys(items: Sequence[Item]) -> list[str]:
    keyed = [item.question for item in items if item.question and item.question.correct]
    return [bias.sentence for bias in biases(keyed) if bias.beyond_chance]

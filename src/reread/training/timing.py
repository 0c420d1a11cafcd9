"""How long a run will take, from a trial step, and how to fit it into a time budget."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from reread.core.processes import Processes
from reread.model.loading import load_network
from reread.model.network import Network
from reread.scorers.network import NetworkScorer
from reread.tasks.base import Item
from reread.training import data
from reread.training.loop import Loop
from reread.training.parameters import trainable
from reread.training.plan import MemberPlan, StageJob

_SAMPLED_BATCHES = 8
_SECONDS_A_JOB = 4.0  # to load and save
_DEV_SHARE = 0.35  # of a time budget, at most
_SMALLEST_DEV = 16


@dataclass(frozen=True)
class Pace:
    """Seconds for a training step, and for a dev question."""

    step: float
    question: float

    def seconds(self, job: StageJob) -> float:
        return _SECONDS_A_JOB + job.steps * self.step + job.evaluations * len(job.dev) * self.question


def measure(member_plans: Sequence[MemberPlan], processes: Processes) -> list[Pace]:
    """The pace of every job. Each stage is timed once, and other members are scaled by their tokens."""
    paces = {}
    for jobs in zip(*(member.jobs for member in member_plans), strict=True):
        network = load_network(member_plans[0].start, processes.hardware)  # a copy that the trial may spoil
        network.set_task(jobs[0].stage.task)
        with trainable(network, jobs[0].learning) as parameters:
            loop = Loop(network, parameters, jobs[0], processes)
            batch = next(loop.batches)
            loop.step(1, batch[:1])  # the first call pays for allocating
            seconds = _timed(loop.step, 1, batch)
            network.eval()
            answering = _timed(loop.member.read, batch[:4]) / _tokens(loop.member, batch[:4])
        training = seconds / _tokens(loop.member, batch)
        for job in jobs:
            step, question = _typical_tokens(network, job)
            paces[id(job)] = Pace(step * training, question * answering / processes.count)
    return processes.on_main(lambda: [paces[id(job)] for member in member_plans for job in member.jobs])


def answering_pace(members: Sequence[NetworkScorer], dev: Sequence[Item]) -> float:
    """Seconds a question, for the reader that training starts from."""
    trial = dev[:4]
    return sum(_timed(member.read, trial) for member in members) / len(trial) if members else 0.0


def fit(
    member_plans: Sequence[MemberPlan], paces: Sequence[Pace], before: float, seconds: float
) -> tuple[float, int]:
    """The share of the steps and the number of dev questions that fit. `before` is the start's pace."""
    jobs = [job for member in member_plans for job in member.jobs]
    per_question = before + sum(pace.question for job, pace in zip(jobs, paces, strict=True) if job.dev)
    everything = max(len(job.dev) for job in jobs)
    for dev_size in (
        everything,
        max(_SMALLEST_DEV, int(_DEV_SHARE * seconds / per_question)) if everything else 0,
    ):
        if total([member.scaled(1.0, dev_size) for member in member_plans], paces, before) <= seconds:
            return 1.0, dev_size
    low, high = 0.0, 1.0
    for _ in range(20):
        share = (low + high) / 2
        fits = total([member.scaled(share, dev_size) for member in member_plans], paces, before) <= seconds
        low, high = (share, high) if fits else (low, share)
    return low, dev_size


def total(member_plans: Sequence[MemberPlan], paces: Sequence[Pace], before: float) -> float:
    jobs = [job for member in member_plans for job in member.jobs]
    return before * len(jobs[-1].dev) + sum(map(Pace.seconds, paces, jobs))


def _typical_tokens(network: Network, job: StageJob) -> tuple[float, float]:
    """For a step, and for a dev question."""
    member = NetworkScorer(network, job.reading, job.stage.corpus)
    together = network.shares_passages(job.reading)
    batches = islice(
        data.batches(job.stage.task, job.stage.items, job.learning.batch, 0, together), _SAMPLED_BATCHES
    )
    step = sum(_tokens(member, batch) for batch in batches) / _SAMPLED_BATCHES
    dev = job.dev[:32]
    return step, _tokens(member, dev) / len(dev) if dev else 0.0


def _tokens(member: NetworkScorer, questions: Sequence[Item]) -> int:
    return member.network.cost([member.layout.encode(question) for question in questions])


def _timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started

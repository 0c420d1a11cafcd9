"""The training loop. Every stage of every member goes through it."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import fingerprint
from reread.core.processes import Processes
from reread.formats.collection import sample
from reread.model.network import Network
from reread.model.transfer import forget
from reread.scorers.base import in_chunks
from reread.scorers.network import NetworkScorer
from reread.tasks import CHOICE
from reread.tasks.base import Headline, Item
from reread.training import checkpoints, data
from reread.training.parameters import optimiser, trainable
from reread.training.plan import StageJob
from reread.training.step import Gradients, clip

logger = logging.getLogger(__name__)

_CURVE_POINTS = 40
_SAMPLED = 48  # examples, whose states set the scale of a new head
_RECENT_STEPS = 30
_PATIENCE = 60  # steps, after which a loss that is still that of guessing is worth a warning


def train_job(
    network: Network,
    job: StageJob,
    folder: Path,
    processes: Processes,
    title: str,
    evaluated: Callable[[Network, int], None],
) -> dict[str, Any]:
    """Train the network in place, from the checkpoint in `folder` if there is one.

    It ends with the weights that did best on dev data. Returns their step, their dev logits and the
    learning curve. `evaluated` is told of each step at which dev data is scored.
    """
    forget(network, job.transfer, job.seed)
    network.set_task(job.stage.task)
    if (head := network.added.labels) and head.is_new:
        head.measure(_sampled_states(network, job))
    torch.manual_seed(job.seed)
    with trainable(network, job.learning) as parameters:
        result = Loop(network, parameters, job, processes, evaluated).run(folder, title)
    if not network.trained:  # it has only read text, in which its embeddings may have grown
        network.added.measure(network.backbone.get_input_embeddings())
    return result


def dev_logits(member: NetworkScorer, questions: Sequence[Item], processes: Processes) -> list[list[float]]:
    member.network.eval()
    own = processes.share(questions)
    logits: list[list[float]] = []
    with progress.bar("dev", len(own)) as advance:
        for chunk in in_chunks(own):
            logits += [row for _, row in member.read(chunk)]
            advance(len(chunk))
    return processes.gather(logits)


@torch.no_grad()
def _sampled_states(network: Network, job: StageJob) -> Tensor:
    network.trained = True
    layout = network.layout(job.reading)
    features, _ = network.features([layout.encode(item) for item in sample(job.stage.items, _SAMPLED)])
    return torch.stack([own.sum(0) for own in features])


class Loop:
    def __init__(
        self,
        network: Network,
        parameters: dict[str, nn.Parameter],
        job: StageJob,
        processes: Processes,
        evaluated: Callable[[Network, int], None] = lambda *_: None,
    ) -> None:
        self.task, self.evaluated = job.stage.task, evaluated
        network.trained |= not self.task.by_likelihood
        network.set_dropout(job.learning.dropout, job.learning.embedding_dropout)
        self.job, self.parameters, self.processes = job, parameters, processes
        self.member = NetworkScorer(network, job.reading, job.stage.corpus)
        self.gradients = Gradients(self.member, job.learning, processes)
        self.optimiser = optimiser(parameters, job.learning)
        together = network.shares_passages(job.reading)
        self.batches = data.batches(self.task, job.stage.items, job.learning.batch, job.seed, together)
        self.done: int | None = 0  # steps; None while the weights are between one step and the next
        self.losses: list[float] = []  # of each step
        self.scores: dict[int, Headline] = {}  # on dev data, by step

    def run(self, folder: Path, title: str) -> dict[str, Any]:
        latest, best = folder / "latest.safetensors", folder / "best.safetensors"
        if found := checkpoints.notes(latest):
            checkpoints.restore(latest, self.parameters, self.optimiser)
            self.done, self.losses = found["step"], found.get("losses", [])
            self.scores = {step: Headline(*score) for step, score in found.get("scores", [])}
            progress.say(f"{title}: resuming at step {self.done} of {self.job.steps}.")
        try:
            self._steps(latest, best, title)
        except KeyboardInterrupt:
            if self.done:
                self._save(latest)
            raise
        self.member.network.eval()
        if not (found := checkpoints.notes(best)):
            return {"step": self.job.steps, "logits": [], "curve": self._curve()}
        checkpoints.restore(best, self.parameters)
        return {"step": found["step"], "logits": found["logits"], "curve": self._curve()}

    def step(self, number: int, batch: Sequence[Item]) -> float:
        """Step `number`, counted from 1. Returns its loss."""
        torch.manual_seed(int(fingerprint(self.job.seed, number, self.processes.rank), 16))
        self.member.network.train()
        self.optimiser.zero_grad()
        loss = self.gradients.accumulate(batch)
        if not math.isfinite(loss + clip(list(self.parameters.values()))):
            raise RereadError(
                f"The loss is not finite at step {number}. The last good checkpoint is kept. "
                f"Try a lower --rate than {self.job.learning.rate:g}."
            )
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * schedule(
                number, self.job.steps, self.job.warmup_steps, self.job.learning.decay
            )
        self.done = None
        self.optimiser.step()
        self.losses.append(loss)
        self.done = number
        return loss

    def _steps(self, latest: Path, best: Path, title: str) -> None:
        job, first, saved_at = self.job, self.done or 0, time.monotonic()
        recent: deque[tuple[float, float]] = deque(maxlen=_RECENT_STEPS)
        if first and job.evaluates_at(first):  # the run may have been stopped in the middle of it
            self._evaluate(first, best, title)
        with progress.bar(title, job.steps, first) as advance:
            for number, batch in enumerate(islice(self.batches, first, job.steps), first + 1):
                recent.append((self.step(number, batch), fmean(map(self.task.chance_loss, batch))))
                loss, chance = map(fmean, zip(*recent, strict=True))
                if number == min(_PATIENCE, max(job.steps, _RECENT_STEPS)) and loss > 0.99 * chance:
                    logger.warning(
                        f"{title}: after {number} steps the loss is {loss:.2f}, and guessing gives "
                        f"{chance:.2f}. If it stays there, check the keys with `reread convert`, "
                        f"and try {'--strategies hl, --focus 64 or ' * (self.task == CHOICE)}another --rate."
                    )
                advance(note=f"loss {loss:.3f}")
                if job.evaluates_at(number):
                    self._evaluate(number, best, title)
                if time.monotonic() - saved_at >= self.processes.hardware.checkpoint_seconds:
                    self._save(latest)
                    saved_at = time.monotonic()

    def _evaluate(self, number: int, best: Path, title: str) -> None:
        dev = self.job.dev
        logits = dev_logits(self.member, dev, self.processes)
        score = self.task.headline(self.task.judge(dev, logits))
        self.scores[number] = score
        progress.say(f"{title}: dev {score.name} {score.value:.3f} at step {number} (n = {len(dev)}).")

        def keep_if_best() -> None:
            self.evaluated(self.member.network, number)
            if score.merit >= (checkpoints.notes(best) or {"score": -math.inf})["score"]:
                checkpoints.save(
                    best, {"step": number, "score": score.merit, "logits": logits}, self.parameters
                )

        self.processes.on_main(keep_if_best)

    def _save(self, path: Path) -> None:
        if self.processes.is_main:
            notes = {"step": self.done, "losses": self.losses, "scores": list(self.scores.items())}
            checkpoints.save(path, notes, self.parameters, self.optimiser)

    def _curve(self) -> dict[str, Any]:
        """Pairs of a step and a value. The loss is a mean over the steps since the pair before."""
        stride = math.ceil(len(self.losses) / _CURVE_POINTS) or 1
        runs = {start: self.losses[start : start + stride] for start in range(0, len(self.losses), stride)}
        loss = [(start + len(run), round(fmean(run), 4)) for start, run in runs.items()]
        dev = [(step, round(score.value, 4)) for step, score in self.scores.items()]
        return {"loss": loss, "dev": dev, "metric": next((s.name for s in self.scores.values()), None)}


def schedule(step: int, steps: int, rising: int, decay: str) -> float:
    """The share of the peak rate: a linear rise, then a fall towards 0."""
    if step <= rising:
        return step / rising
    left = (steps - step + 1) / (steps - rising + 1)
    return left if decay == "linear" else (1 - math.cos(math.pi * left)) / 2

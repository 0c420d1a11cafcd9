"""The training loop. Every stage of every member goes through `train_job`, and the rest follows in order."""

import logging
import math
import random
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch
from torch import nn

from reread.core import progress
from reread.core.errors import Remedy, RereadError, memory_advice
from reread.core.files import fingerprint
from reread.core.processes import Processes
from reread.core.question import Question
from reread.core.writing import atomic_folder
from reread.formats.collection import sample
from reread.model.device import trains_in_bfloat16
from reread.model.layout import Encoded
from reread.model.loading import save_stock
from reread.model.network import Network
from reread.model.task_loss import task_loss
from reread.scorers.base import in_chunks
from reread.scorers.network import NetworkScorer
from reread.tasks import CHOICE
from reread.tasks.base import Headline, Item, Task
from reread.training import checkpoints
from reread.training.parameters import make_optimiser, trainable
from reread.training.plan import StageJob
from reread.training.transfer import forget
from reread.training.workspace import JobResult

logger = logging.getLogger(__name__)

_LATEST = "latest.safetensors"
_BEST = "best.safetensors"
_CURVE_POINTS = 40
_HEAD_SAMPLE = 48  # examples, whose states set the scale of a new head
_RECENT_STEPS = 30  # over which the loss that is shown is averaged
_PATIENCE = 60  # steps, after which a loss that is still that of guessing is worth a warning
_CPU_ACTIVATION_BYTES = 2 * 2**30
_FLOATS_KEPT = 32  # for the backward pass, for each token, layer and unit of width


@dataclass
class Trainer:
    """The state of a job in training."""

    job: StageJob
    scorer: NetworkScorer
    wrapped: Network  # the scorer's network, with its gradients averaged across the processes
    parameters: dict[str, nn.Parameter]  # those that learn
    optimiser: torch.optim.Optimizer
    processes: Processes
    max_tokens: int  # in one backward pass
    bfloat16: bool
    step: int = 0  # the last one that was finished
    is_updating: bool = False  # the weights are between one step and the next, and must not be saved
    losses: list[float] = field(default_factory=list)  # of each step
    dev_scores: dict[int, Headline] = field(default_factory=dict)  # by step


def train_job(
    network: Network,
    job: StageJob,
    folder: Path,
    processes: Processes,
    title: str,
    snapshots: Path | None = None,
) -> JobResult:
    """Train the network in place, from the checkpoint in `folder` if there is one.

    It ends with the weights that did best on dev data. `snapshots` gets the model at each evaluation.
    """
    if job.learning.lora:
        network.keep_only_changes()
    forget(network, job.transfer, job.seed)
    network.set_task(job.stage.task)
    _start_head(network, job)
    torch.manual_seed(job.seed)
    with trainable(network, job.learning) as parameters:
        trainer = make_trainer(network, parameters, job, processes)
        if latest := checkpoints.notes(folder / _LATEST):
            checkpoints.restore(folder / _LATEST, parameters, trainer.optimiser)
            trainer.step = latest["step"]
            trainer.losses = latest.get("losses", [])  # the oldest checkpoints have no losses or scores
            trainer.dev_scores = {step: Headline(*score) for step, score in latest.get("scores", [])}
            progress.say(f"{title}: resuming at step {trainer.step} of {job.steps}.")
        try:
            _run_steps(trainer, folder, title, snapshots)
        except KeyboardInterrupt:
            if trainer.step and not trainer.is_updating:
                _save_latest(trainer, folder)
            raise
        network.eval()
        best = checkpoints.notes(folder / _BEST)
        if best:
            checkpoints.restore(folder / _BEST, parameters)
    if not network.trained:  # it has only read text, in which its embeddings may have grown
        network.added.measure(network.backbone.get_input_embeddings())
    return JobResult(
        step=best["step"] if best else job.steps,
        logits=best["logits"] if best else [],
        curve=_learning_curve(trainer),
        window=trainer.scorer.reading.window,
    )


def make_trainer(
    network: Network, parameters: dict[str, nn.Parameter], job: StageJob, processes: Processes
) -> Trainer:
    if not job.stage.task.by_likelihood:
        network.trained = True  # from now on its head gives the logits
    network.set_dropout(job.learning.dropout, job.learning.embedding_dropout)
    return Trainer(
        job=job,
        scorer=NetworkScorer(network, job.reading, job.stage.corpus),
        wrapped=processes.wrap(network),
        parameters=parameters,
        optimiser=make_optimiser(parameters, job.learning),
        processes=processes,
        max_tokens=processes.hardware.max_tokens or _tokens_that_fit(network),
        bfloat16=trains_in_bfloat16(processes.hardware, network.device, network.width),
    )


def _run_steps(trainer: Trainer, folder: Path, title: str, snapshots: Path | None) -> None:
    job = trainer.job
    task = job.stage.task
    done = trainer.step
    if done and job.evaluates_at(done):  # the run may have been stopped in the middle of that
        _evaluate(trainer, folder, title, snapshots)
    remaining = islice(job_batches(job, trainer.scorer.network, job.seed), done, job.steps)
    recent_losses: deque[float] = deque(maxlen=_RECENT_STEPS)
    chance_losses: deque[float] = deque(maxlen=_RECENT_STEPS)
    warning_step = min(_PATIENCE, max(job.steps, _RECENT_STEPS))
    saved_at = time.monotonic()
    with progress.bar(title, job.steps, done) as advance:
        for step, batch in enumerate(remaining, done + 1):
            recent_losses.append(take_step(trainer, step, batch))
            chance_losses.append(fmean(map(task.chance_loss, batch)))
            if step == warning_step:
                _warn_if_at_chance(trainer, title, fmean(recent_losses), fmean(chance_losses))
            advance(note=f"loss {fmean(recent_losses):.3f}")
            if job.evaluates_at(step):
                _evaluate(trainer, folder, title, snapshots)
            if time.monotonic() - saved_at >= trainer.processes.hardware.checkpoint_seconds:
                _save_latest(trainer, folder)
                saved_at = time.monotonic()


def job_batches(job: StageJob[Item], network: Network, seed: int) -> Iterator[list[Item]]:
    together = network.shares_passages(job.reading)
    return batches(job.stage.task, job.stage.items, job.learning.batch, seed, together)


def batches(
    task: Task[Item], items: Sequence[Item], size: int, seed: int, together: bool
) -> Iterator[list[Item]]:
    """Shuffled batches, epoch after epoch. The seed alone decides their order.

    `together` keeps the questions on a passage next to each other, for a model that then reads it once.
    """
    rng = random.Random(f"batches/{seed}")
    while True:
        epoch = task.epoch(items, rng, together)
        while batch := list(islice(epoch, size)):
            yield batch


def take_step(trainer: Trainer, step: int, batch: Sequence[Item]) -> float:
    """Update the weights once, and return the batch's loss. Steps count from 1."""
    job = trainer.job
    # Each step seeds itself, so a checkpoint needs no random state.
    torch.manual_seed(int(fingerprint(job.seed, step, trainer.processes.rank), 16))
    trainer.scorer.network.train()
    trainer.optimiser.zero_grad()
    loss = accumulate_gradients(trainer, batch)
    norm = clip_gradients(trainer)
    if not math.isfinite(loss + norm):
        raise RereadError(
            f"The loss is not finite at step {step}, at a peak rate of {job.learning.rate:g}. "
            "The last good checkpoint is kept.",
            Remedy("Try a lower {rate}."),
        )
    for group in trainer.optimiser.param_groups:
        group["lr"] = group["peak"] * schedule(step, job.steps, job.warmup_steps, job.learning.decay)
    trainer.is_updating = True
    trainer.optimiser.step()
    trainer.losses.append(loss)
    trainer.step = step
    trainer.is_updating = False
    return loss


def accumulate_gradients(trainer: Trainer, batch: Sequence[Item]) -> float:
    """Backpropagate equation 1, in as many pieces as memory needs. Returns the task's part of the loss."""
    network = trainer.scorer.network
    processes = trainer.processes
    lm_weight = trainer.job.learning.lm_weight
    share = processes.share(batch)
    # A process with no item still has to take part in the exchange of gradients.
    weight = processes.count if share else 0
    pieces = _micro_batches(trainer, share or batch[:1])
    sequences = sum(map(network.task.sequences, batch))
    batch_weight = sum(_loss_weight(trainer.job, item) for item in batch)
    remedy = Remedy(
        "Pass {max_tokens}, a smaller {focus}, or {lora}.", max_tokens=trainer.max_tokens // 2, lora=16
    )
    total = 0.0
    for piece in pieces:
        items, encoded = zip(*piece, strict=True)
        with (
            memory_advice(remedy),
            processes.accumulating(trainer.wrapped, more_to_come=piece is not pieces[-1]),
            _recomputing_activations(trainer, network.cost(encoded)),
        ):
            with torch.autocast(network.device.type, torch.bfloat16, enabled=trainer.bfloat16):
                logits, lm_loss = trainer.wrapped(encoded, lm=lm_weight > 0)
            losses = [
                _loss_weight(trainer.job, item) * task_loss(network.task, item, row)
                for item, row in zip(items, logits, strict=True)
            ]
            loss = torch.stack(losses).sum() / batch_weight
            (weight * (loss + lm_weight * lm_loss / sequences)).backward()
        if share:
            total += loss.item()
    return sum(processes.gather([total]))


def _loss_weight(job: StageJob, item: object) -> int:
    """Each item counts alike. But where several options may be right, the paper counts each option."""
    if job.paper and isinstance(item, Question) and item.multiple:
        return len(item.options)
    return 1


def clip_gradients(trainer: Trainer) -> float:
    """Clip the gradient's norm at 1, as GPT does, and return what it was."""
    return float(nn.utils.clip_grad_norm_(list(trainer.parameters.values()), 1.0))


def schedule(step: int, steps: int, warmup_steps: int, decay: str) -> float:
    """The share of the peak rate: a linear rise, then a fall towards 0."""
    if step <= warmup_steps:
        return step / warmup_steps
    left = (steps - step + 1) / (steps - warmup_steps + 1)
    return left if decay == "linear" else (1 - math.cos(math.pi * left)) / 2


def _evaluate(trainer: Trainer, folder: Path, title: str, snapshots: Path | None) -> None:
    """Score the dev data, and keep the weights if they are the best so far."""
    job = trainer.job
    step = trainer.step
    logits = logits_of(trainer.scorer, job.dev, trainer.processes)
    score = job.stage.task.headline(job.stage.task.judge(job.dev, logits))
    trainer.dev_scores[step] = score
    progress.say(f"{title}: dev {score.name} {score.value:.3f} at step {step} (n = {len(job.dev)}).")

    def keep() -> None:
        if snapshots:
            with atomic_folder(snapshots / f"step-{step}", "config.json") as scratch:
                save_stock(trainer.scorer.network.backbone, trainer.scorer.network.stock_tokenizer, scratch)
        best = checkpoints.notes(folder / _BEST)
        if score.merit >= (best["score"] if best else -math.inf):
            notes = checkpoints.Notes(step=step, score=score.merit, logits=logits)
            checkpoints.save(folder / _BEST, notes, trainer.parameters)

    trainer.processes.on_main(keep)


def logits_of(
    scorer: NetworkScorer, items: Sequence[Item], processes: Processes, title: str = "dev"
) -> list[list[float]]:
    scorer.network.eval()
    share = processes.share(items)
    logits: list[list[float]] = []
    with progress.bar(title, len(share)) as advance:
        for chunk in in_chunks(share):
            logits += [row for _, row in scorer.read(chunk)]
            advance(len(chunk))
    return processes.gather(logits)


def _save_latest(trainer: Trainer, folder: Path) -> None:
    if trainer.processes.is_main:
        scores = list(trainer.dev_scores.items())
        notes = checkpoints.Notes(step=trainer.step, losses=trainer.losses, scores=scores)
        checkpoints.save(folder / _LATEST, notes, trainer.parameters, trainer.optimiser)


@torch.no_grad()
def _start_head(network: Network, job: StageJob) -> None:
    """A new head is at zero. The paper draws its own, and one for labels is scaled to the features."""
    if job.paper and job.stage.task == CHOICE:
        network.draw_head(job.seed)
    head = network.added.labels
    if head and head.is_new:
        network.trained = True
        layout = network.layout(job.reading)
        encoded = [layout.encode(item) for item in sample(job.stage.items, _HEAD_SAMPLE)]
        features, _ = network.features(encoded)
        head.measure(torch.stack([rows.sum(0) for rows in features]))


def _micro_batches(trainer: Trainer, items: Sequence[Item]) -> list[list[tuple[Item, Encoded]]]:
    """The items with their tokens, in pieces that fit in memory."""
    pieces: list[list[tuple[Item, Encoded]]] = []
    for item in items:
        encoded = trainer.scorer.layout.encode(item)
        so_far = [tokens for _, tokens in pieces[-1]] if pieces else []
        if not so_far or trainer.scorer.network.cost([*so_far, encoded]) > trainer.max_tokens:
            pieces.append([])
        pieces[-1].append((item, encoded))
    return pieces


def _tokens_that_fit(network: Network) -> int:
    device = network.device
    room = torch.cuda.mem_get_info(device)[1] // 3 if device.type == "cuda" else _CPU_ACTIVATION_BYTES
    layers = network.config.num_hidden_layers - network.shared_layers
    bytes_a_token = 4 * _FLOATS_KEPT * layers * network.config.hidden_size
    return min(room // bytes_a_token, 65536)


@contextmanager
def _recomputing_activations(trainer: Trainer, tokens: int) -> Iterator[None]:
    """Gradient checkpointing. A question cannot be split, so by default one that is too long gets it."""
    backbone = trainer.scorer.network.backbone
    is_wanted = trainer.processes.hardware.gradient_checkpointing
    if is_wanted is None:
        is_wanted = tokens > trainer.max_tokens
    if not (is_wanted and backbone.supports_gradient_checkpointing):
        yield
        return
    backbone.activation_checkpointing_enable({"use_reentrant": False})
    backbone.disable_input_require_grads()  # the added vectors already give the inputs a gradient
    try:
        yield
    finally:
        backbone.activation_checkpointing_disable()


def _warn_if_at_chance(trainer: Trainer, title: str, loss: float, chance: float) -> None:
    if loss <= 0.99 * chance:
        return
    if trainer.job.stage.task != CHOICE:
        remedy = Remedy("Then try another {rate}.")
    elif trainer.job.learning.dropout:  # its noise can hide the little by which the options' states differ
        remedy = Remedy("Then try {dropout}.", dropout=0)
    else:
        remedy = Remedy("Then try {strategies}, {focus} or another {rate}.", strategies="hl", focus=64)
    cause = f"{title}: after {trainer.step} steps the loss is {loss:.2f}, and guessing gives {chance:.2f}."
    logger.warning("%s If it stays there, check the keys with `reread convert`. %s", cause, remedy)


def _learning_curve(trainer: Trainer) -> dict[str, object]:
    """Pairs of a step and a value. A loss is the mean over the steps since the pair before."""
    stride = math.ceil(len(trainer.losses) / _CURVE_POINTS) or 1
    loss = []
    for start in range(0, len(trainer.losses), stride):
        losses = trainer.losses[start : start + stride]
        loss.append((start + len(losses), round(fmean(losses), 4)))
    dev = [(step, round(score.value, 4)) for step, score in trainer.dev_scores.items()]
    metrics = [score.name for score in trainer.dev_scores.values()]
    return {"loss": loss, "dev": dev, "metric": metrics[0] if metrics else None}

"""What a run came to, in words for its user and as a record for the model card."""

import logging
import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.settings import HardwareConfig
from reread.formats.collection import sample
from reread.metrics.statistics import mcnemar, verdict
from reread.reader.default import has_default
from reread.reader.loading import load
from reread.tasks import CHOICE
from reread.tasks.base import Item, Logits, Task
from reread.training.plan import StageJob

logger = logging.getLogger(__name__)

_COMPARED = 40  # questions, which take the default reader about a minute on a laptop


def compare(
    task: Task[Item], dev: Sequence[Item], before: Logits | None, after: Logits, *, fall_back: bool = True
) -> dict[str, Any]:
    """Dev scores before and after, and whether the start is to be kept."""
    if not dev:
        return {
            "keep_start": False,
            "summary": "There is no dev data, so the last weights are kept unscored.",
        }
    record = task.judge(dev, after)
    end = task.headline(record)
    if before is None:
        summary = f"Dev {end.name}: {end.value:.3f} after training (n = {len(dev)})."
        return {"keep_start": False, "after": record, "summary": summary}
    record_before = task.judge(dev, before)
    start = task.headline(record_before)
    summary = f"Dev {end.name}: {start.value:.3f} before, {end.value:.3f} after (n = {len(dev)})."
    keep_start = fall_back and end.merit < start.merit
    if keep_start:
        summary += " Training did not help, so the model that it started from is kept."
    elif end.merit < start.merit:
        summary += " Training did not help."
    elif marks := task.marks(dev, after):
        p = mcnemar(task.marks(dev, before) or (), marks)
        summary += f" The gain is {verdict(p)}."
    return {"keep_start": keep_start, "before": record_before, "after": record, "summary": summary}


def against_default(job: StageJob, logits: Logits, hardware: HardwareConfig) -> None:
    """Say so if the default reader, which needs no training, does better. It is never downloaded for this."""
    if not has_default():
        return
    questions, own = zip(*sample(list(zip(job.dev, logits, strict=True)), _COMPARED), strict=True)
    progress.say(f"Comparing it with the default reader, on {len(questions)} dev questions.")
    corpus = job.stage.corpus.folder if job.stage.corpus else None
    try:
        reader = load(corpus=corpus, device=hardware.device, threads=hardware.threads)
        theirs = CHOICE.headline(CHOICE.score_answers(questions, reader.answer_all(questions)))
    except (RereadError, OSError) as error:  # the trained reader is saved, and this must not fail its run
        logger.warning(f"The default reader could not be compared: {error}")
        return
    if (ours := CHOICE.headline(CHOICE.judge(questions, own))).merit < theirs.merit:
        logger.warning(
            f"The default reader does better with no training: {theirs.name} {theirs.value:.3f} against "
            f"{ours.value:.3f}, on {len(questions)} of the dev questions. Leave out --model to use it."
        )


def stage_record(job: StageJob, result: Fields) -> dict[str, Any]:
    head = {"member": job.member + 1, "stage": job.stage.name, "data": job.stage.source}
    corpus = {"corpus": job.stage.corpus.name} if job.stage.corpus else {}
    size = {f"{job.stage.task.noun}s": len(job.stage.items)}
    return head | corpus | size | job.record() | {"step kept": result["step"], "curve": result.get("curve")}


def circumstances(backbone: str, device: torch.device, processes: int, *, bfloat16: bool) -> dict[str, Any]:
    hardware = f"{platform.machine()} {device.type}, {torch.get_num_threads()} threads"
    if device.type == "cuda":
        hardware = torch.cuda.get_device_name(device)
    hardware += ", bf16" if bfloat16 else ""
    return {
        # A reader is shared with other people, who have no need of its maker's folders.
        "backbone": Path(backbone).resolve().name if Path(backbone).exists() else backbone,
        "date": date.today().isoformat(),
        "hardware": hardware + (f", in each of {processes} processes" if processes > 1 else ""),
        "software": ", ".join(f"{name} {version(name)}" for name in ("reread", "torch", "transformers")),
    }

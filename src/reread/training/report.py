"""What a run came to, in words for its user and as a record for the model card."""

import platform
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from reread.evaluation.statistics import mcnemar, verdict
from reread.tasks.base import Logits, Task
from reread.training.plan import Job


def compare(
    task: Task, dev: Sequence[Any], before: Logits | None, after: Logits, *, fall_back: bool = True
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


def stage_record(job: Job, result: Mapping[str, Any]) -> dict[str, Any]:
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

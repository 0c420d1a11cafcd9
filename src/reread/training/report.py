"""What a run came to, in words for its user and as a record for the model card."""

import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from reread.choosing import choose
from reread.evaluation.metrics import headline, marks, score
from reread.evaluation.statistics import mcnemar
from reread.question import Question
from reread.training.plan import Job

Logits = Sequence[Sequence[float]]


def compare(dev: Sequence[Question], before: Logits | None, after: Logits) -> dict[str, Any]:
    """Dev scores before and after, and whether the start is to be kept."""
    if not dev:
        return {
            "keep_start": False,
            "summary": "There is no dev data, so the last weights are kept unscored.",
        }
    chosen = list(map(choose, dev, after))
    record = score(dev, chosen)
    name, value = headline(record)
    if before is None:
        summary = f"Dev {name}: {value:.3f} after training (n = {len(dev)}). Untrained, it could not answer."
        return {"keep_start": False, "after": record, "summary": summary}
    chosen_before = list(map(choose, dev, before))
    record_before = score(dev, chosen_before)
    _, start = headline(record_before)
    p = mcnemar(marks(dev, chosen_before), marks(dev, chosen))
    summary = f"Dev {name}: {start:.3f} before, {value:.3f} after (n = {len(dev)}). "
    if value < start:
        summary += "Training did not help, so the reader that it started from is kept."
    else:
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
        summary += f"The gain is {'within' if p >= 0.05 else 'beyond'} noise (paired test, {shown})."
    return {"keep_start": value < start, "before": record_before, "after": record, "summary": summary}


def stage_record(job: Job, best_step: int) -> dict[str, Any]:
    head = {"member": job.member + 1, "stage": job.stage.name, "data": job.stage.source}
    corpus = {"corpus": job.stage.corpus.name} if job.stage.corpus else {}
    return head | corpus | {"questions": len(job.stage.questions), **job.record(), "step kept": best_step}


def circumstances(backbone: str, device: torch.device, processes: int) -> dict[str, str]:
    hardware = f"{platform.machine()} {device.type}, {torch.get_num_threads()} threads"
    if device.type == "cuda":
        hardware = torch.cuda.get_device_name(device)
    return {
        # A reader is shared with other people, who have no need of its maker's folders.
        "backbone": Path(backbone).resolve().name if Path(backbone).exists() else backbone,
        "date": date.today().isoformat(),
        "hardware": hardware + (f", in each of {processes} processes" if processes > 1 else ""),
        "software": ", ".join(f"{name} {version(name)}" for name in ("reread", "torch", "transformers")),
    }

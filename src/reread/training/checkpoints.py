"""Checkpoints: one safetensors file each, replaced atomically, with no pickles in it."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from reread.core.errors import RereadError, check_version
from reread.core.writing import atomic_file
from reread.model.loading import write_errors

FORMAT_VERSION = 1


class Notes(TypedDict):
    """What a checkpoint holds besides its tensors."""

    step: int
    losses: NotRequired[list[float]]  # in the latest one: of each step so far
    scores: NotRequired[Sequence[tuple[int, tuple[str, float]]]]  # and on dev data, by step
    score: NotRequired[float]  # in the best one: on dev data, where more is better
    logits: NotRequired[list[list[float]]]  # and the logits that gave it


def save(
    path: Path,
    notes: Notes,
    parameters: Mapping[str, nn.Parameter],
    optimiser: torch.optim.Optimizer | None = None,
) -> None:
    tensors = {f"weight/{name}": parameter.detach().contiguous() for name, parameter in parameters.items()}
    if optimiser:
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{key}/{index}": value.contiguous() for key, value in state.items()}
    with atomic_file(path) as scratch, write_errors():
        save_file(tensors, scratch, {"notes": json.dumps({**notes, "format_version": FORMAT_VERSION})})


def notes(path: Path) -> Notes | None:
    """None if there is no such checkpoint."""
    if not path.exists():
        return None
    try:
        with safe_open(path, "pt") as file:
            found = json.loads(file.metadata()["notes"])
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise RereadError(
            f"The checkpoint {path} is damaged ({error}). Delete it to redo its stage."
        ) from error
    check_version(f"The checkpoint {path}", found.get("format_version"), FORMAT_VERSION)
    return found


@torch.no_grad()
def restore(
    path: Path, parameters: Mapping[str, nn.Parameter], optimiser: torch.optim.Optimizer | None = None
) -> None:
    state: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        kind, name = key.split("/", 1)
        if kind == "weight":
            parameters[name].copy_(tensor)
        else:
            state[int(name)][kind] = tensor.clone()
    if optimiser:
        optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(state)})

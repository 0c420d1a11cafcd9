"""Checkpoints: one safetensors file each, replaced atomically, with no pickles in it.

There is no random state to keep, because each step seeds itself.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from reread.core.errors import RereadError, check_version
from reread.core.files import Fields
from reread.core.writing import atomic_file
from reread.model.loading import write_errors

FORMAT_VERSION = 1


def save(
    path: Path,
    notes: Fields,
    parameters: Mapping[str, nn.Parameter],
    optimiser: torch.optim.Optimizer | None = None,
) -> None:
    tensors = {f"weight/{name}": parameter.detach().contiguous() for name, parameter in parameters.items()}
    for index, state in optimiser.state_dict()["state"].items() if optimiser else ():
        tensors |= {f"{key}/{index}": value.contiguous() for key, value in state.items()}
    with atomic_file(path) as scratch, write_errors():
        save_file(tensors, scratch, {"notes": json.dumps({**notes, "format_version": FORMAT_VERSION})})


def notes(path: Path) -> dict[str, Any] | None:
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

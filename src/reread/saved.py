"""The saved reader: one folder that can be moved. docs/formats.md describes it."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from reread import tasks
from reread.card import draw_curves, model_card
from reread.errors import RereadError
from reread.files import atomic_folder, check_free, read_manifest, write_json
from reread.settings import Reading

FORMAT_VERSION = 1
MANIFEST = "reader.json"
WORKSPACE = "reread-training"  # it is deleted when a run ends, so no folder of a user's may have its name
_PASSAGES = "passages.txt"


@dataclass(frozen=True)
class Description:
    """A reader without its weights."""

    members: Sequence[tuple[str, Reading]]  # where each one's network is, and how it reads
    history: Sequence[dict[str, Any]] = ()  # a record of each training run that led to it
    passages: frozenset[str] = field(default_factory=frozenset)  # digests of the training passages
    task: tasks.Task = tasks.CHOICE
    temperature: float = 1.0  # by which its logits are divided


def check_destination(folder: Path, *, overwrite: bool) -> None:
    check_free(folder, MANIFEST, "reader", overwrite=overwrite, ours=WORKSPACE)


def describe(model: str) -> Description:
    """A saved reader as its folder describes it. Anything else is taken to be a stock backbone."""
    folder = Path(model).expanduser()
    if not (folder / MANIFEST).is_file():
        if (folder / WORKSPACE).is_dir() and not (folder / "config.json").exists():
            raise RereadError(f"{folder} holds an unfinished training run. Finish it with `train --resume`.")
        if (folder / "model-1").is_dir():
            raise RereadError(f"{folder} is damaged: {MANIFEST} is missing.")
        return Description([(str(folder) if folder.exists() else model, Reading())])
    manifest = read_manifest(folder / MANIFEST, FORMAT_VERSION)
    try:
        for name, size in manifest["files"].items():
            if not (folder / name).is_file():
                raise RereadError(f"{name} is missing.")
            if size is not None and (found := (folder / name).stat().st_size) != size:
                raise RereadError(f"{name} has {found:,} bytes and should have {size:,}.")
        members = [
            (str(folder / Path(m["model"]).name), Reading(**m["reading"])) for m in manifest["members"]
        ]
        if not members:
            raise RereadError(f"{MANIFEST} lists no members.")
        passages = frozenset((folder / _PASSAGES).read_text(encoding="ascii").split())
        task, temperature = tasks.from_record(manifest.get("task")), manifest.get("temperature", 1.0)
        if not temperature > 0:
            raise RereadError(f"its temperature is {temperature}.")
        return Description(members, list(manifest["history"]), passages, task, temperature)
    except (KeyError, TypeError, AttributeError) as error:
        raise RereadError(
            f"{folder} is damaged: {MANIFEST} has a missing or wrong entry ({error})."
        ) from error
    except ValueError as error:
        raise RereadError(f"{folder} is damaged: {error}") from error


def write(folder: Path, description: Description, save_network: Callable[[str, Path], None]) -> None:
    """Save a reader. Members that share a network share its folder."""
    networks = dict.fromkeys(network for network, _ in description.members)
    names = {network: f"model-{number}" for number, network in enumerate(networks, 1)}
    with atomic_folder(folder, MANIFEST) as scratch:
        for network, name in names.items():
            save_network(network, scratch / name)
        (scratch / _PASSAGES).write_text("\n".join(sorted(description.passages)), encoding="ascii")
        # Only weights have their size kept: copying between systems may change a text file's line ends.
        files = {
            path.relative_to(scratch).as_posix(): path.stat().st_size
            if path.suffix == ".safetensors"
            else None
            for path in sorted(scratch.rglob("*.*"))
        }
        members = [{"model": names[network], "reading": asdict(how)} for network, how in description.members]
        manifest = {
            "format_version": FORMAT_VERSION,
            "task": description.task.to_record(),
            "temperature": description.temperature,
            "members": members,
            "history": list(description.history),
        }
        (scratch / "README.md").write_text(model_card(manifest), encoding="utf-8")
        draw_curves(scratch, description.history[-1]["stages"] if description.history else [])
        write_json(scratch / MANIFEST, manifest | {"files": files})
    for stale in folder.glob("model-*"):
        if stale.name not in names.values() and stale.name.removeprefix("model-").isdigit():
            shutil.rmtree(stale)

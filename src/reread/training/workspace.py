"""The folder inside a run's output that holds its plan, its checkpoints and its finished stages."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reread.core.files import Fields, read_manifest
from reread.core.writing import atomic_folder, write_json
from reread.model.loading import save_network
from reread.model.network import Network
from reread.reader.saved import WORKSPACE
from reread.training.checkpoints import FORMAT_VERSION

_RESULT = "result.json"


class Workspace:
    def __init__(self, out: Path) -> None:
        self.folder = out / WORKSPACE
        self.inputs = self.folder / "inputs"  # what pre-training makes before its first step

    def plan(self) -> dict[str, Any] | None:
        return self._read(self.folder / "plan.json")

    def begun(self) -> list[Fields]:
        """The record of each job, if a run was begun here and has not ended."""
        plan = self.plan()
        return plan["asked"] if plan and not plan.get("ended") else []

    def settings(self) -> Fields:
        """What the run that was begun here took for the settings that belong to no one job."""
        plan = self.plan() or {}
        return {"backbone": plan["asked"][0]["backbone"], **plan.get("settings", {})} if plan else {}

    def write_plan(self, plan: dict[str, Any]) -> None:
        write_json(self.folder / "plan.json", {"format_version": FORMAT_VERSION, **plan})

    def result(self, key: str) -> dict[str, Any] | None:
        """What a job, or the scoring of the start, came to; None if it has not finished."""
        return self._read(self.folder / key / _RESULT)

    def network(self, key: str) -> str:
        return str(self.folder / key / "model")

    def finish(self, key: str, result: Fields, network: Network | None = None) -> None:
        with atomic_folder(self.folder / key, _RESULT) as scratch:
            if network:
                save_network(network, scratch / "model")
            write_json(scratch / _RESULT, {"format_version": FORMAT_VERSION, **result})
        for checkpoint in (self.folder / key).glob("*.safetensors*"):
            checkpoint.unlink()

    def end(self, keys: Sequence[str]) -> None:
        """Keep the results with these keys, for a later run to use."""
        self.write_plan({**(self.plan() or {}), "ended": True})
        for entry in self.folder.glob("*/"):
            if entry.is_dir() and entry.name not in keys:
                shutil.rmtree(entry)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @staticmethod
    def _read(path: Path) -> dict[str, Any] | None:
        return read_manifest(path, FORMAT_VERSION) if path.exists() else None

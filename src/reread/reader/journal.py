"""Answers written down as they come, so that an interrupted run can be continued."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reread.core.errors import RereadError
from reread.core.files import Fields, read_manifest, write_json

FORMAT_VERSION = 2
_FIRST_DEFAULT = "google/flan-t5-base"  # format 1 names no model, and used this where the command did not


class Origin(NamedTuple):
    """What to load, to get the same scores again."""

    models: Sequence[str] = ()
    precision: str = "fp32"


class Saving(NamedTuple):
    output: Path | None = None
    resume: bool = False
    overwrite: bool = False


class Journal:
    """Answers in JSON Lines are their own journal. Any other output has one beside it until it is whole."""

    def __init__(self, output: Path, *, is_output: bool) -> None:
        self.output = output
        self.path = output if is_output else output.with_name(f"{output.name}.partial.jsonl")
        self.marker = output.with_name(f"{output.name}.unfinished")

    def loading(self, given: Fields) -> Fields:
        """The arguments of `load` that an unfinished run has settled."""
        if not (self.marker.exists() and self.path.exists()):
            return {}
        stored = read_manifest(self.marker, FORMAT_VERSION)
        if "models" not in stored:
            model = given.get("model", _FIRST_DEFAULT)
            return {"model": model, "exact": not given.get("fast"), "scoring": "likelihood"}
        return {"model": stored["models"], "exact": stored.get("precision") == "fp32"}

    def open(self, request: str, origin: Origin, *, resume: bool, overwrite: bool) -> int:
        """Returns how many answers are there already."""
        if self.marker.exists() and self.path.exists() and not overwrite:
            if not resume:
                raise RereadError(
                    f"{self.output} is unfinished. Pass --resume, or --overwrite to start again."
                )
            stored = read_manifest(self.marker, FORMAT_VERSION)
            if stored.get("request") != request:
                raise RereadError(
                    f"{self.output} was started with other questions or another reader. Pass --overwrite."
                )
            if stored.get("precision", origin.precision) != origin.precision:
                raise RereadError(
                    f"{self.output} was started in {stored['precision']}, and this device would go on in "
                    f"{origin.precision}. Choose another with --device, or pass --overwrite."
                )
            return self._drop_torn_line()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"")
        write_json(self.marker, {"format_version": FORMAT_VERSION, "request": request, **origin._asdict()})
        return 0

    def extend(self, records: Iterable[Fields]) -> None:
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            for record in records:
                print(json.dumps(record, ensure_ascii=False), file=file, flush=True)

    def records(self) -> Iterator[Fields]:
        with self.path.open("rb") as file:
            yield from map(json.loads, file)

    def close(self) -> None:
        self.marker.unlink()
        if self.path != self.output:
            self.path.unlink()

    def _drop_torn_line(self) -> int:
        count = size = 0
        with self.path.open("rb+") as file:
            for line in file:
                if line.endswith(b"\n"):
                    count, size = count + 1, size + len(line)
            file.truncate(size)
        return count

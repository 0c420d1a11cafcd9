"""Answers written down as they come, so that an interrupted run can be continued."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from reread.errors import RereadError
from reread.files import read_manifest, write_json

FORMAT_VERSION = 1


class Journal:
    """Answers in JSON Lines are their own journal. Any other output has one beside it until it is whole."""

    def __init__(self, output: Path, request: str, *, is_output: bool) -> None:
        self.output, self.request = output, request
        self.path = output if is_output else output.with_name(f"{output.name}.partial.jsonl")
        self.marker = output.with_name(f"{output.name}.unfinished")

    def open(self, *, resume: bool, overwrite: bool) -> int:
        """Returns how many answers are there already."""
        if self.marker.exists() and self.path.exists() and not overwrite:
            if not resume:
                raise RereadError(
                    f"{self.output} is unfinished. Pass --resume, or --overwrite to start again."
                )
            if read_manifest(self.marker, FORMAT_VERSION).get("request") != self.request:
                raise RereadError(
                    f"{self.output} was started with other questions or another reader. Pass --overwrite."
                )
            return self._drop_torn_line()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"")
        write_json(self.marker, {"format_version": FORMAT_VERSION, "request": self.request})
        return 0

    def extend(self, records: Iterable[Mapping[str, Any]]) -> None:
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            for record in records:
                print(json.dumps(record, ensure_ascii=False), file=file, flush=True)

    def records(self) -> Iterator[dict[str, Any]]:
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

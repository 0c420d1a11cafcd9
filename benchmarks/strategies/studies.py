"""A study: readers that are trained one by one, their ensembles, and the paired tests between them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from benchmarks.common import readers


@dataclass(frozen=True)
class Study:
    name: str
    parts: Mapping[str, str]  # the data that each row is scored on
    members: Mapping[str, str]  # the arguments of `reread train`
    ensembles: Mapping[str, Sequence[str]] = field(default_factory=dict)
    pairs: Sequence[tuple[str, str]] = ()
    starts: Mapping[str, str] = field(default_factory=dict)  # the member that another one starts from

    def rows(self) -> dict[str, Callable[[int], None]]:
        return {f"{self.name}/{row}": partial(self.run, row) for row in (*self.members, *self.ensembles)}

    def readers_of(self, row: str) -> list[str]:
        return [f"{self.name}/{member}" for member in self.ensembles.get(row, [row])]

    def baselines(self, row: str) -> list[str]:
        """The rows that this one is tested against."""
        return [second for first, second in self.pairs if first == row]

    def paired(self, row: str, other: str) -> str:
        """The name of the records of a paired test."""
        return f"{self.name}/{row}-against-{other}"

    def run(self, row: str, threads: int) -> None:
        for member in self.ensembles.get(row, [row]):
            readers.train(f"{self.name}/{member}", self._arguments(member, threads), threads, self.parts)
        for part, data in self.parts.items():
            if row in self.ensembles:
                readers.combine(f"{self.name}/{row}", part, data, self.readers_of(row))
            for other in self.baselines(row):
                readers.compare(
                    self.paired(row, other), part, data, self.readers_of(row), self.readers_of(other)
                )

    def _arguments(self, member: str, threads: int) -> str:
        """A member's arguments, once the reader that it starts from is on this machine."""
        start = self.starts.get(member)
        if not start:
            return self.members[member]
        readers.provide(f"{self.name}/{start}", self._arguments(start, threads), threads)
        return f"{self.members[member]} --backbone {readers.folder(f'{self.name}/{start}')}"

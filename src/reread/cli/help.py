"""A command's help: its flags under headings, the most needed first, and an example at the end."""

from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand

# The headings that several commands share. A flag names its own with `rich_help_panel`.
MAIN = "Most used"
OUTPUT = "Output"
READER = "The reader"
SERVER = "A model on a server"
FILES = "Reading files"
HARDWARE = "Hardware"

_LAST = (OUTPUT, READER, SERVER, FILES, HARDWARE)  # after a command's own headings, in this order


class GroupedCommand(TyperCommand):
    """Its epilog is its example. The formatter is from Typer's copy of Click, and has no public type."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[Sequence[str]]] = {"Arguments": [], MAIN: []}
        for parameter in self.get_params(ctx):
            heading = getattr(parameter, "rich_help_panel", None) or MAIN
            if row := parameter.get_help_record(ctx):
                groups.setdefault(
                    "Arguments" if parameter.param_type_name == "argument" else heading, []
                ).append(row)
        for heading in sorted(groups, key=lambda name: _LAST.index(name) if name in _LAST else -1):
            if groups[heading]:
                with formatter.section(heading):
                    formatter.write_dl(groups[heading])

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"\nExample:\n  {self.epilog}\n")

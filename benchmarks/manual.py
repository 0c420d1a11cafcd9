"""Fill the manual's generated parts: tables and plots from the records, and the commands from their help."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import gpt_tables
import plots
import records
import tables
import typer

from reread.cli import app

DOCS = records.ROOT / "docs"
PAGES = [records.ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
TABLES = tables.TABLES | gpt_tables.TABLES
GENERATED = re.compile(r"(<!-- ([\w./-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_WIDTH = 100


def commands() -> str:
    root = typer.main.get_command(app)
    top = typer.Context(root, info_name="reread", terminal_width=_WIDTH)
    parts = [f"```text\n{root.get_help(top)}\n```\n"]
    for name, command in root.commands.items():
        shown = command.get_help(typer.Context(command, info_name=name, parent=top))
        parts.append(f"## reread {name}\n\n```text\n{shown}\n```\n")
    return "\n".join(parts)


def fill(found: re.Match) -> str:
    """A marker names the commands, one of TABLES, or a record that holds its own table."""
    opening, name, closing = found.groups()
    if name == "commands":
        return opening + commands() + closing
    return (
        opening
        + records.markdown(TABLES[name]() if name in TABLES else records.load(name)["table"])
        + closing
    )


def contents() -> Iterator[tuple[Path, str]]:
    for page in PAGES:
        yield page, GENERATED.sub(fill, page.read_text("utf-8"))
    for draw in plots.PLOTS:
        yield DOCS / "images" / f"{draw.__name__}.svg", draw() + "\n"


def outdated() -> dict[Path, str]:
    return {path: text for path, text in contents() if not path.exists() or path.read_text("utf-8") != text}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if it is out of date")
    if parser.parse_args().check:
        names = ", ".join(path.name for path in outdated())
        sys.exit(f"Out of date: {names}. Run `make docs`." if names else 0)
    for path, text in outdated().items():
        path.write_text(text, "utf-8")

"""The manual's pages and plots, with their generated parts filled in."""

import re
from collections.abc import Iterator
from pathlib import Path

import typer

from benchmarks.common import records
from benchmarks.common.figures import markdown
from benchmarks.manual import gpt_tables, plots, tables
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


def generated(name: str) -> str:
    """What a marker stands for: the commands' help, one of TABLES, or the table that a record holds."""
    if name == "commands":
        return commands()
    if name in TABLES:
        return markdown(TABLES[name]())
    return markdown(records.load(name)["table"])


def fill(marked: re.Match) -> str:
    opening, name, closing = marked.groups()
    return opening + generated(name) + closing


def contents() -> Iterator[tuple[Path, str]]:
    for page in PAGES:
        yield page, GENERATED.sub(fill, page.read_text("utf-8"))
    for draw in plots.PLOTS:
        yield DOCS / "images" / f"{draw.__name__}.svg", draw() + "\n"


def outdated() -> dict[Path, str]:
    return {path: text for path, text in contents() if not path.exists() or path.read_text("utf-8") != text}


def update() -> None:
    for path, text in outdated().items():
        path.write_text(text, "utf-8")

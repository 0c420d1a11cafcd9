"""The `reread` command. It parses, calls the library and prints. Torch is imported only by what needs it."""

import errno
import io
import logging
import sys
from typing import Annotated

import typer

from reread.cli import answering, checking, demo, questions, serving, training
from reread.core import progress
from reread.core.errors import RereadError, inert
from reread.core.processes import is_main_process

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(demo.demo)
app.command()(answering.answer)
app.command("eval")(answering.evaluate)
app.command()(training.train)
app.command()(training.pretrain)
app.command()(checking.audit)
app.command()(checking.quiz)
app.command()(serving.serve)
app.command()(questions.convert)
app.command()(questions.practice)
app.command()(questions.index)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"reread {version('reread')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Answer multiple-choice questions about a text, show the evidence, and learn from your own."""


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        progress.say(record.getMessage())


def main(arguments: list[str] | None = None) -> None:
    """Bad input exits with 2, and a failure of the machine with 1. Neither prints a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # records are UTF-8 on every system
    logger, notices = logging.getLogger("reread"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    try:
        with progress.shown(is_main_process()):
            app(arguments, prog_name="reread")
    except RereadError as error:
        print(inert(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(inert(f"Error: {error}"), file=sys.stderr)
        sys.exit(
            2 if error.errno in (errno.ENOENT, errno.EACCES, errno.EISDIR, errno.ENOTDIR, errno.EEXIST) else 1
        )
    finally:
        logger.removeHandler(notices)

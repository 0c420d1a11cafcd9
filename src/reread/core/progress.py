"""Progress bars. The library is silent until a command, or `train`, turns them on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from reread.core.errors import inert

if TYPE_CHECKING:
    from rich.console import Console

_SECONDS_BETWEEN_LINES = 30
_visible = ContextVar("visible", default=False)


@cache
def console() -> "Console":
    """Standard error. Users' text is printed as it is, never read as markup."""
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def shown(visible: bool = True) -> Iterator[None]:
    token = _visible.set(visible)
    try:
        yield
    finally:
        _visible.reset(token)


def is_shown() -> bool:
    return _visible.get()


def say(message: str) -> None:
    if is_shown():
        console().print(inert(message))


@contextmanager
def bar(title: str, total: int, done: int = 0, *, visible: bool = True) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1, note="")`. A terminal gets a bar, and a log file a line now and then."""
    if not (visible and is_shown()):
        yield lambda *_, **__: None
        return
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    display = progress.Progress(
        *columns, console=console(), transient=True, redirect_stdout=False, speed_estimate_period=300
    )
    number = display.add_task(title, total=total, completed=done, note="")
    task = display.tasks[0]
    last_printed = 0.0

    def advance(steps: int = 1, note: str = "") -> None:
        nonlocal last_printed
        display.update(number, advance=steps, note=note)
        elapsed = task.elapsed or 0.0
        is_due = elapsed > last_printed + _SECONDS_BETWEEN_LINES
        if is_due and done < task.completed < total and not console().is_terminal:
            last_printed = elapsed
            # By the pace since the start: results come in bursts, which mislead the bar's own estimate.
            left = duration(elapsed * (total - task.completed) / (task.completed - done))
            say(f"{title}: {task.completed:.0f}/{total}, {left} left  {note}".rstrip())

    with display if console().is_terminal else nullcontext():
        yield advance


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"

"""The one error that users see, and helpers that word it well."""

import difflib
import importlib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import ModuleType

_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OUT_OF_MEMORY = ("out of memory", "allocate memory", "not enough memory")  # the last is Windows's


class RereadError(ValueError):
    """Something that the user can put right. The message names the cause and the fix."""


class ServerError(RereadError):
    """A model server failed, and the question is not at fault."""


def unknown(kind: str, found: str, known: Collection[str]) -> RereadError:
    """The error for a name that is not among `known`, with the nearest one if it looks like a typo."""
    nearest = difflib.get_close_matches(found, known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
    return RereadError(f"Unknown {kind} {found!r}. {hint}")


def check_version(what: str, found: object, supported: int) -> None:
    """Refuse a stored format that this release cannot read."""
    if type(found) is not int or found < 1:
        raise RereadError(f"{what} has no valid format version (found {found!r}).")
    if found > supported:
        raise RereadError(
            f"{what} is in format {found}, newer than this reread can open ({supported}). Upgrade reread."
        )


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise RereadError(
            f"This needs {module}, from reread's {extra!r} extra. "
            f'In the reread folder, run: pip install ".[{extra}]"'
        ) from error


def excerpt(value: object, width: int = 40) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= width else f"{text[: width - 3]}..."


def inert(text: str) -> str:
    """With an escape, as in JSON, for each character that a terminal would obey or reverse a line by."""
    return _OBEYED.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@contextmanager
def memory_advice(advice: str = "Read less at a time with --focus or --window.") -> Iterator[None]:
    """Turn running out of memory into an error that names the setting to change."""
    try:
        yield
    except Exception as error:  # on a CPU, torch and ONNX Runtime say it only in words
        is_said = not isinstance(error, RereadError) and any(w in str(error) for w in _OUT_OF_MEMORY)
        if is_said or isinstance(error, MemoryError):
            raise RereadError(f"Out of memory. {advice}") from error
        raise

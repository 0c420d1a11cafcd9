"""How the library's settings are written on the command line. No other part of reread knows that."""

import logging
from collections.abc import Mapping

from reread.core import progress
from reread.core.errors import Remedy, RereadError

_FLAGS = {"output": "-o", "n": "-n", "columns": "--column"}  # those that are not just their keyword


def as_flag(setting: str, value: object) -> str:
    flag = _FLAGS.get(setting, f"--{setting.replace('_', '-')}")
    if value is None or value is True:
        return flag
    if value is False:
        return f"--no-{flag.removeprefix('--')}"
    values = (
        [f"{role}={name}" for role, name in value.items()] if isinstance(value, Mapping) else [str(value)]
    )
    return " ".join(f'{flag} "{text}"' if " " in text else f"{flag} {text}" for text in values)


class NoticeHandler(logging.Handler):
    """Prints the library's notices. A remedy or an error among their arguments is worded with flags."""

    def emit(self, record: logging.LogRecord) -> None:
        arguments = tuple(map(_with_flags, record.args or ()))
        progress.say(str(record.msg) % arguments if arguments else str(record.msg))


def _with_flags(argument: object) -> object:
    return argument.worded(as_flag) if isinstance(argument, Remedy | RereadError) else argument

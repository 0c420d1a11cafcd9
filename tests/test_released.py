"""What a release offered is still offered. Each `stored/*/interface.json` is `offered()` at a release."""

import dataclasses
import inspect
import json
import tomllib
from pathlib import Path

import pytest
import typer

import reread
from reread.cli import app
from reread.server import workbench
from reread.server.app import router

ROOT = Path(__file__).parents[1]
RELEASES = sorted(ROOT.glob("tests/stored/*/interface.json"))


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        for flag in command.params:
            takes = "nothing" if getattr(flag, "is_flag", False) else "values" if flag.multiple else "a value"
            for spelling in (*flag.opts, *flag.secondary_opts):
                yield f"{name} {spelling} takes {takes}{', required' * flag.required}"


def routes():
    pages_own = [route for route in workbench.router.routes if route.path.startswith("/work")]
    for route in (own for own in (*router.routes, *workbench.router.routes) if own not in pages_own):
        yield from (f"{method} {route.path}" for method in route.methods)
        yield from (f"{route.path}?{parameter.name}" for parameter in route.dependant.query_params)


def arguments(name, function):
    for place, (argument, found) in enumerate(inspect.signature(function).parameters.items()):
        yield f"{name}({argument})"
        if found.kind == found.POSITIONAL_OR_KEYWORD:
            yield f"{name}({argument}) at {place}"
        if found.default is not found.empty:
            yield f"{name}({argument}) is optional"


def names():
    for name in reread.__all__:
        yield name
        value = getattr(reread, name)
        if inspect.isfunction(value) or dataclasses.is_dataclass(value):
            yield from arguments(name, value)
        for member, own in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_"):
                yield f"{name}.{member}"
                yield from arguments(f"{name}.{member}", own) if inspect.isfunction(own) else ()


def extras():
    return tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def offered():
    return {part.__name__: sorted(part()) for part in (flags, routes, names, extras)}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.parent.name)
def test_nothing_is_taken_away(release):
    now = offered()
    for part, released in json.loads(release.read_text()).items():
        assert set(released) - set(now[part]) == set()


def test_the_lstm_is_still_registered_by_its_documented_import():
    import transformers

    import reread.model.lstm

    assert isinstance(transformers.AutoConfig.for_model("reread-lstm"), reread.model.lstm.LstmConfig)

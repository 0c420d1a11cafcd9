"""What the last release's manual showed is still there. interface.json lists it, less what is announced."""

import dataclasses
import inspect
import json
import tomllib
from pathlib import Path

import pytest
import typer

import reread
from reread.cli import app
from reread.server.app import create_app

ROOT = Path(__file__).parents[1]
RELEASED = json.loads((ROOT / "tests/interface.json").read_text())


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        for flag in command.params:
            takes = "values" if flag.multiple else "a value"
            if getattr(flag, "is_flag", False):
                takes = "nothing"
            if flag.required:
                takes += ", required"
            for spelling in (*flag.opts, *flag.secondary_opts):
                yield f"{name} {spelling} takes {takes}"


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
        if inspect.isclass(value):
            for attribute, member in vars(value).items():
                yield f"{name}.{attribute}"
                if inspect.isfunction(member):
                    yield from arguments(f"{name}.{attribute}", member)


def extras():
    return tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.parametrize("offered", [flags, names, extras])
def test_nothing_is_taken_away(offered):
    assert set(RELEASED[offered.__name__]) - set(offered()) == set()


def test_no_route_of_the_api_is_taken_away(tiny):
    offered = {"GET /", "GET /docs"}  # pages, which test_server.py opens
    for path, operations in create_app(reread.load(tiny("gpt2"))).openapi()["paths"].items():
        for method, operation in operations.items():
            offered.add(f"{method.upper()} {path}")
            offered.update(f"{path}?{parameter['name']}" for parameter in operation.get("parameters", ()))
    assert set(RELEASED["routes"]) - offered == set()


def test_the_lstm_is_still_registered_by_its_documented_import():
    import transformers

    import reread.model.lstm

    assert isinstance(transformers.AutoConfig.for_model("reread-lstm"), reread.model.lstm.LstmConfig)

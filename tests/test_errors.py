"""An error holds its remedies as data, and each front end words them."""

import ast
import inspect
import pickle
import re
from pathlib import Path

import pytest
import typer

import reread
from reread import RereadError
from reread.cli import app
from reread.cli.spelling import as_flag
from reread.core.errors import MissingExtra, Remedy

PACKAGE = Path(inspect.getfile(reread)).parent
LIBRARY = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] != "cli"]
COMMANDS = typer.main.get_command(app).commands


def test_a_remedy_has_keywords_in_python_and_flags_in_the_command():
    remedy = Remedy(
        "Pass {columns}, {fill_passages} or a smaller {window}.",
        columns={"passage": "{a} b"},
        fill_passages=False,
    )
    error = RereadError("It has {window}.", remedy).prefixed("bank.csv: ")
    assert error.cause == "bank.csv: It has {window}."
    assert str(error).endswith(
        "Pass `columns={'passage': '{a} b'}`, `fill_passages=False` or a smaller `window`."
    )
    assert error.worded(as_flag).endswith(
        'Pass --column "passage={a} b", --no-fill-passages or a smaller --window.'
    )


@pytest.mark.parametrize(
    "error", [RereadError("No.", Remedy("Pass {fast}.", fast=True)), MissingExtra("It", "train")]
)
def test_an_error_can_cross_to_another_process(error):
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_only_the_command_spells_a_flag():
    flag = re.compile(r"(?:^|[\s\"'`(])--[a-z][\w-]+")
    assert [
        (path.name, found[0]) for path in LIBRARY for found in flag.finditer(path.read_text("utf-8"))
    ] == []


def test_every_remedy_is_a_constant_that_names_real_flags():
    known = {spelling for command in COMMANDS.values() for flag in command.params for spelling in flag.opts}
    calls = [
        node
        for path in LIBRARY
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Remedy"
    ]
    assert not [ast.unparse(call) for call in calls if isinstance(call.args[0], ast.JoinedStr)]
    texts = [call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)]
    named = {as_flag(setting, None) for text in texts for setting in Remedy(text).settings}
    assert len(named) > 10 and named - known == set()

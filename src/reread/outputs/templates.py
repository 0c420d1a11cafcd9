"""Pages from the templates in `web`. Each stands alone, and runs no script but its own."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

_WEB = Path(__file__).parent / "web"


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def page(template: str, /, scripts: Sequence[str] = (), **values: Any) -> str:
    """With its style and scripts inline, and a policy under which nothing else loads or runs."""
    style, script = _read("style.css"), "".join(map(_read, scripts))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return render(template, style=Markup(style), script=Markup(script), policy=policy, **values)


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(_WEB)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _read(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

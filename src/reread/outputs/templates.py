"""Renders HTML pages from Jinja templates. Those in `web` are the reports', and any page may extend them."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

WEB = Path(__file__).parent / "web"
SHARED = WEB / "shared"  # the modules and the style that the server's page loads too

_IMPORT = re.compile(r'^import \{[^}]*\} from "[^"]*";\n', re.MULTILINE)


def render(template: Path, /, **values: object) -> str:
    return _environment(template.parent).get_template(template.name).render(values)


def self_contained(template: Path, /, modules: Sequence[Path] = (), **values: object) -> str:
    """A page with its style and its script inline, and a policy under which nothing else loads or runs.

    The `modules` are joined into one, without their imports. So each has to come after those that it
    imports from, and no two may define the same name.
    """
    style = (SHARED / "style.css").read_text(encoding="utf-8")
    script = "".join(_IMPORT.sub("", module.read_text(encoding="utf-8")) for module in modules)
    policy = security_policy(style=_hash_source(style), script=_hash_source(script))
    return render(template, style=Markup(style), script=Markup(script), policy=policy, **values)


def security_policy(*, style: str, script: str, connect: str = "'none'") -> str:
    """A Content-Security-Policy that allows only these sources, and pictures that are inline."""
    return (
        f"default-src 'none'; style-src {style}; script-src {script}; connect-src {connect}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, WEB]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _hash_source(text: str) -> str:
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"

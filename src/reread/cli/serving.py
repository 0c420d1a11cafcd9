"""The serve command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import reread
from reread.cli.flags import reader_flags, with_flags
from reread.core.errors import require_extra
from reread.core.files import Fields


@with_flags(loading=reader_flags, without={"threshold"})
def serve(
    port: Annotated[int, Option(help="0 takes any that is free.")] = 8000,
    host: Annotated[str, Option(help="Any address but this machine's own needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, Option(envvar="REREAD_TOKEN", help="What clients have to send.")] = None,
    queue: Annotated[int, Option(min=1, help="Requests that may wait for the model.")] = 64,
    jobs: Annotated[
        Path | None, Option(help="The folder in which jobs are kept. [default: your data folder]")
    ] = None,
    *,
    loading: Fields,
) -> None:
    """Serve a reader: a page for the browser, and an HTTP API."""
    from reread import server

    require_extra("serve", "The server")
    with server.listen(host, port, token) as listening, server.jobs_folder(jobs) as folder:
        from reread.server.app import create_app
        from reread.server.store import Store

        store = Store(folder)
        server.run(create_app(reread.load(**loading), token=token, queue=queue, store=store), listening)

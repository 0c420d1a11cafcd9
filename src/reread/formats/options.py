"""The user's say in how files are read."""

from typing import Annotated

from reread.core.settings import Config, Positive
from reread.core.validation import one_of

KEY_CONVENTIONS = ("letters", "from-1", "from-0", "text")


class ReadOptions(Config):
    split: str | None = None
    limit: Positive | None = None
    sample: Positive | None = None  # this many, drawn at random; the same ones every time
    sheet: str | None = None
    columns: dict | None = None  # a role -> its header, or for `options` a list of headers
    keys: Annotated[str, one_of("key convention", KEY_CONVENTIONS)] | None = None  # None: the one that fits
    multiple: bool = False  # every question is "select all that apply"
    fill_passages: bool = True
    keep_html: bool = False
    skip_bad_rows: bool = False

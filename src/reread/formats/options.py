"""The user's say in how files are read."""

from dataclasses import dataclass

from reread.errors import unknown
from reread.settings import Settings

KEY_CONVENTIONS = ("letters", "from-1", "from-0", "text")


@dataclass(frozen=True)
class ReadOptions(Settings):
    split: str | None = None
    limit: int | None = None
    sample: int | None = None  # this many, drawn at random; the same ones every time
    sheet: str | None = None
    columns: dict | None = None  # a role -> its header, or for `options` a list of headers
    keys: str | None = None  # None: the one convention that fits the file
    multiple: bool = False  # every question is "select all that apply"
    fill_passages: bool = True
    keep_html: bool = False
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("limit", "sample")
        if self.keys is not None and self.keys not in KEY_CONVENTIONS:
            raise unknown("key convention", self.keys, KEY_CONVENTIONS)

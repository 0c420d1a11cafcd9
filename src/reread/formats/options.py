"""The options that say how files are read."""

from collections.abc import Mapping
from typing import Annotated

from reread.core.errors import unknown
from reread.core.settings import Config, Positive
from reread.core.validation import one_of

KEY_CONVENTIONS = ("letters", "from-1", "from-0", "text")
# Those of registry.py, for whoever needs the names without the readers.
FORMAT_NAMES = tuple(
    """
    csv tsv xlsx xls ods json jsonl parquet arrow docx pdf html typed aiken text2qti gift moodle qti
    blackboard xml race mctest dream multirc arc storycloze logiqa dprd mcscript quail-xml copa-xml
    """.split()
)


class ReadOptions(Config):
    format: Annotated[str, one_of("format", FORMAT_NAMES)] | None = None  # None: it is detected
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


def from_keywords(keywords: Mapping[str, object]) -> ReadOptions:
    for name in keywords.keys() - ReadOptions.names():
        raise unknown("option", name, ReadOptions.names())
    return ReadOptions().updated(keywords)

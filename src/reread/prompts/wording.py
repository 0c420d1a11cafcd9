"""The fixed words of a prompt. A trained model has learnt its own, so they are stored beside it."""

from pathlib import Path

from reread.core.errors import RereadError
from reread.core.files import read_manifest
from reread.core.validation import RecordSchema, validated
from reread.core.writing import write_json

FORMAT_VERSION = 1
_FILE = "reread-prompt.json"


class Template(RecordSchema):
    opening: str = ""
    opening_alone: str = ""  # where there is no document
    document: str = ""
    question: str
    options: str
    option: str
    closing: str


class Wording(RecordSchema):
    choose: Template
    yes_or_no: Template  # for one option alone
    no_question: str
    keeps_blocks: bool = False  # a backward reading turns only the options round

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"format_version": FORMAT_VERSION, **self.model_dump()})


# A reader in format 1 stores no wording, and learnt this one.
FIRST = Wording(
    choose=Template(
        opening="Read the article and select the best answer.",
        opening_alone="Select the best answer.",
        document="Article:",
        question="Question: {}",
        options="Options: {}",
        option="{label}: {text}",
        closing="Answer:",
    ),
    yes_or_no=Template(
        question='Question: "{}"',
        options="Response: {}",
        option='"{text}"',
        closing="Does the response answer the question correctly?",
    ),
    no_question="Which option comes next?",
)
DEFAULT = FIRST  # benchmarks/prompts.py chose it


def has_wording(folder: Path) -> bool:
    return (folder / _FILE).exists()


def wording_of(folder: Path, *, is_saved: bool) -> Wording:
    if not has_wording(folder):
        return FIRST if is_saved else DEFAULT
    stored = read_manifest(folder / _FILE, FORMAT_VERSION)
    try:
        return validated(Wording, stored)
    except RereadError as error:
        raise RereadError(f"{folder / _FILE} is damaged: {error}") from error

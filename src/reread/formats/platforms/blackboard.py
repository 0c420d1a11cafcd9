"""Blackboard's upload format: a line for each item, with tabs between its kind, its stem and its answers."""

from reread.core.errors import RereadError, excerpt
from reread.core.question import Question
from reread.formats.exam import ExamBuilder
from reread.formats.html_cells import is_formatting, without_html
from reread.formats.inputs import Input
from reread.formats.marks import TRUE_OR_FALSE, truth
from reread.formats.tables import delimited

_OTHER_KINDS = "ESS ORD MAT FIB FIB_PLUS FIL NUM SR OP JUMBLED_SENTENCE QUIZ_BOWL".split()
_KINDS = ["MC", "MA", "TF", *_OTHER_KINDS]


def accepts(source: Input) -> bool:
    """Whether most of its first lines start with a kind of item and a tab."""
    starts = [line.partition("\t") for line in source.typed_text[:20_000].split("\n") if line.strip()]
    items = [kind for kind, tab, _ in starts if tab and kind.strip(' "').upper() in _KINDS]
    return 2 * len(items) > len(starts)


def read(source: Input) -> list[Question]:
    found = ExamBuilder(source.place, source.problems)
    rows = list(delimited.split(source.typed_text, "\t"))
    is_formatted = is_formatting(row.texts for row in rows)
    for row in rows:
        kind, *cells = (without_html(cell.strip()) if is_formatted else cell.strip() for cell in row.texts)
        while cells and not cells[-1]:
            cells.pop()
        with source.problems.at(f"{source.place}, line {row.number}"):
            if kind.upper() in _OTHER_KINDS:
                found.leave_out()
            else:
                _read_item(kind.upper(), cells, found)
    return found.questions()


def _read_item(kind: str, cells: list[str], found: ExamBuilder) -> None:
    if kind not in _KINDS:
        raise RereadError(f"It starts with {excerpt(kind)}, and not with a kind of item such as MC.")
    if kind == "TF":
        if len(cells) != 2 or truth(cells[1]) is None:
            raise RereadError("A TF item has its statement, and then true or false.")
        found.ask(cells[0], TRUE_OR_FALSE, [0 if truth(cells[1]) else 1])
        return
    options = cells[1::2]
    verdicts = [cell.lower() for cell in cells[2::2]]
    if not options or len(options) != len(verdicts) or set(verdicts) - {"correct", "incorrect"}:
        raise RereadError("Each option has to be followed by a tab, and by correct or incorrect.")
    key = [index for index, verdict in enumerate(verdicts) if verdict == "correct"]
    found.ask(cells[0], options, key or None, multiple=kind == "MA")

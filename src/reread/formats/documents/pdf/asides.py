"""What a textbook's page has beside its running text: the labels of figures, and boxes in the margin."""

from collections.abc import Iterator, Sequence

from reread.formats.documents.lines import Style
from reread.formats.documents.pdf.order import is_just_under, runs_of
from reread.formats.documents.pdf.pages import PICTURE, Row
from reread.text.sentences import can_end_a_paragraph

_LABEL_WORDS = 4
_LABEL_ROWS = 3
_LONGEST_ASIDE = 80  # rows

StyledRow = tuple[Row, Style]


def with_labels_as_captions(page: Sequence[StyledRow]) -> list[StyledRow]:
    """A label is a few words that stand apart, on a page with a figure."""
    if not any(row.text == PICTURE or style is Style.CAPTION for row, style in page):
        return list(page)
    plain = [row for row, style in page if style is Style.PLAIN and row.text != PICTURE]
    labels = {row for run in runs_of(plain) if _is_label(run) for row in run}
    return [(row, Style.CAPTION if row in labels else style) for row, style in page]


def _is_label(run: Sequence[Row]) -> bool:
    if len(run) > _LABEL_ROWS or any(len(row.text.split()) > _LABEL_WORDS for row in run):
        return False
    last = run[-1].text
    return not any(map(str.isalpha, last)) or not can_end_a_paragraph(last)


def with_interruptions_set_aside(styled_rows: Sequence[StyledRow]) -> list[StyledRow]:
    """A box that is stored in the middle of a sentence is read as small print is, after the paragraph."""
    text = [
        place
        for place, (row, style) in enumerate(styled_rows)
        if style in (Style.PLAIN, Style.HEADING) and row.text != PICTURE
    ]
    aside = {text[index] for index in _interruptions([styled_rows[place][0] for place in text])}
    return [
        (row, Style.FOOTNOTE if place in aside else style) for place, (row, style) in enumerate(styled_rows)
    ]


def _interruptions(rows: Sequence[Row]) -> Iterator[int]:
    index = 1
    while index < len(rows):
        resumed = _where_it_resumes(rows, index) if _breaks_off(rows[index - 1], rows[index]) else index
        yield from range(index, resumed)
        index = resumed + 1


def _breaks_off(row: Row, following: Row) -> bool:
    is_running_text = len(row.text.split()) > _LABEL_WORDS and not row.cells
    is_unfinished = is_running_text and not can_end_a_paragraph(row.text)
    return is_unfinished and not is_just_under(following, row) and not following.text[0].islower()


def _where_it_resumes(rows: Sequence[Row], first: int) -> int:
    """The next run of rows in the same type, if it begins in lower case. Otherwise `first`."""
    height = rows[first - 1].height
    for index in range(first + 1, min(first + _LONGEST_ASIDE, len(rows))):
        row = rows[index]
        if (
            abs(row.height - height) < 0.03 * height
            and not is_just_under(row, rows[index - 1])
            and row.text[0].islower()
        ):
            return index
    return first

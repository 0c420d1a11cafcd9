"""CSV and TSV. The `csv` module lets a stray quote swallow the rows after it, so cells are split here."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from reread.formats.options import ReadOptions
from reread.formats.problems import Problems
from reread.formats.tables import exported, headers
from reread.formats.tables.sheet import Row, Sheet

_DELIMITERS = "\t,;|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
HEAD = 200_000  # characters in which to look for the header


def sheet(
    text: str,
    place: str,
    options: ReadOptions,
    problems: Problems,
    likeness: Callable[..., int] = headers.likeness,
) -> Sheet:
    """The delimiter is the one that gives the row with the most `likeness` to a header."""
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    candidates = [
        (likeness(row.cells, options.columns), len(row.cells), delimiter)
        for delimiter in (hint[1] if hint else _DELIMITERS)
        for row in islice(split(text[:HEAD], delimiter), headers.SEARCHED_ROWS)
    ]
    _, width, delimiter = max(candidates, default=(0, 0, ","))
    if exported.is_stamped(text):  # every cell is quoted
        delimiter = "\t" if '"\t"' in text[: text.find("\n")] else delimiter
        return Sheet(place, list(split(text, delimiter, is_quoted=True)))
    rows = []
    for row in split(text, delimiter, width):
        if any(_holds_rows(cell, delimiter, width, column) for column, cell in enumerate(row.cells)):
            problem = (
                'A cell opens with " and runs on into the next rows. Close the quote, or write it as "".'
            )
            problems.add(f"{place}, row {row.number}", problem)
        else:
            rows.append(row)
    return Sheet(place, rows)


def split(text: str, delimiter: str, width: int = 0, *, is_quoted: bool = False) -> Iterator[Row]:
    """The rows that are not empty. A quote is text unless it wraps a whole cell."""
    edge = re.escape(delimiter)
    quoted = re.compile(rf' *"((?:[^"]++|"")*+)" *\r?(?={edge}|\n|\Z)')
    bare = re.compile(rf"[^{edge}\n]*")
    is_quoting = _TabQuoting(text, quoted, width) if delimiter == "\t" and not is_quoted else lambda *_: True
    position, number = 0, 1
    cells: list[str] = []
    while position <= len(text):
        if (match := quoted.match(text, position)) and is_quoting(match[1], len(cells)):
            cells.append(match[1].replace('""', '"'))
        elif match := bare.match(text, position):
            cells.append(match[0])
        position = (match.end() if match else position) + 1
        if text[position - 1 : position] != delimiter:
            if any(cell.strip() for cell in cells):
                yield Row(number, cells)
            number, cells = number + 1, []


class _TabQuoting:
    """Excel quotes the cells of a TSV where it must, R quotes them all, and most programs never do."""

    def __init__(self, text: str, quoted: re.Pattern[str], width: int) -> None:
        self.width = width
        self.always = bool(re.match(r'\s*"[^"\t\n]*"\t"[^"\t\n]*"[\t\n]', text))
        # A program that quotes would never leave a quote bare in a cell.
        without_quoted_cells = re.sub(rf"(?<![^\t\n]){quoted.pattern}", "", text)
        self.never = '"' in without_quoted_cells

    def __call__(self, cell: str, column: int) -> bool:
        if "\t" in cell:
            return not (self.never or _holds_rows(cell, "\t", self.width, column))
        if "\n" in cell:
            return True
        return self.always or (not self.never and bool(re.search('[",;]', cell)))


def _holds_rows(cell: str, delimiter: str, width: int, column: int) -> bool:
    """Whether a quoted cell's lines would fill its row, and whole rows after it, if the quote were text."""
    *whole_lines, _ = filter(None, f"{delimiter * column}{cell}\0".split("\n"))
    if not whole_lines or width < 3 or any(line.count(delimiter) != width - 1 for line in whole_lines):
        return False
    if delimiter == "\t":
        return "\t" in cell
    # Prose may have that many commas by chance, but it puts a space after them or ends in a full stop.
    tight = re.findall(rf"{re.escape(delimiter)}(?!\s)", cell)
    return len(tight) >= width - 1 and not whole_lines[0].rstrip().endswith(tuple('.!?"'))

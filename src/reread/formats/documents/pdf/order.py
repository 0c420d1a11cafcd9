"""The order in which a page is read. The order in which it is stored holds, unless the layout belies it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reread.formats.documents.pdf.pages import Row, side_by_side

_LABEL = re.compile(r"\W?(?:\d{1,3}|[A-Za-z]|Line)[.)\]]?|[•○☐]")
_LATER_OPTION = re.compile(r"[(\[]?([B-Eb-e])[.)\]．]")
_MOST_SORTED = 300  # rows or blocks. A page with more is a chart, and sorting it would take long
_FEWEST_IN_A_COLUMN = 4  # rows


class _Block(NamedTuple):
    """Rows that are stored one under the other."""

    rows: list[Row]
    left: float
    bottom: float
    right: float
    top: float

    def comes_before(self, other: "_Block") -> bool:
        shared_width = min(self.right, other.right) - max(self.left, other.left)
        if shared_width > 0:
            return self.bottom > other.top - 2
        shared_height = min(self.top, other.top) - max(self.bottom, other.bottom)
        are_columns = min(len(self.rows), len(other.rows)) >= _FEWEST_IN_A_COLUMN and shared_height > 0
        return are_columns and self.left < other.left


def in_reading_order(rows: Sequence[Row], pictures: Sequence[Row]) -> list[Row]:
    if len(rows) > _MOST_SORTED:
        return list(rows)
    ordered: list[_Block] = []
    for block in map(_block, runs_of(_by_column(_with_their_options(_with_their_labels(rows))))):
        place = next(
            (index for index, other in enumerate(ordered) if block.comes_before(other)), len(ordered)
        )
        ordered.insert(place, block)
    result = [row for block in ordered for row in block.rows]
    for picture in pictures:
        result.insert(_place_of(picture, result), picture)
    return result


def _with_their_labels(rows: Sequence[Row]) -> list[Row]:
    """A letter or a line's number may be stored far from the words beside it."""
    result: list[Row | None] = list(rows)
    for index, label in enumerate(rows):
        if result[index] is not label or not _LABEL.fullmatch(label.text):
            continue
        beside = [
            (row.left, place)
            for place, row in enumerate(result)
            if row and 0 <= row.left - label.right < 4 * label.height and row.is_level_with(label)
        ]
        if beside and (row := result[min(beside)[1]]):
            result[min(beside)[1]] = side_by_side([label, *(row.cells or [row])])
            result[index] = None
    return [row for row in result if row]


def _with_their_options(rows: Sequence[Row]) -> list[Row]:
    """A table of options may be stored a column at a time: every A, then every B, and so on."""
    result: list[Row] = []
    for letter, group in groupby(rows, _later_letter):
        column = list(group)
        is_a_column = letter and len(column) >= _FEWEST_IN_A_COLUMN
        for row in column:
            place = _place_to_the_left(row, result) if is_a_column else None
            if place is None:
                result.append(row)
            else:
                result[place] = side_by_side(
                    [*(result[place].cells or [result[place]]), *(row.cells or [row])]
                )
    return result


def _later_letter(row: Row) -> str:
    found = _LATER_OPTION.match(row.text)
    return found[1] if found else ""


def _place_to_the_left(row: Row, others: Sequence[Row]) -> int | None:
    level = [
        place for place, other in enumerate(others) if other.right <= row.left and other.is_level_with(row)
    ]
    return max(level, key=lambda place: others[place].right, default=None)


def _by_column(rows: Sequence[Row]) -> list[Row]:
    """Columns that are stored a row at a time, as one column after the other.

    Options and tables stand in columns too, so it takes sentences that run on from row to row.
    """
    later_cells = [
        cell for row in rows for cell in row.cells[1:] if _is_words(cell) and _is_words(row.cells[0])
    ]
    starts = Counter(round(cell.left) for cell in later_cells)
    running_on = Counter(round(cell.left) for cell in later_cells if re.match(r"[a-z]\w+ ", cell.text))
    gutters = [
        left for left, count in starts.items() if count >= _FEWEST_IN_A_COLUMN - 1 and running_on[left] > 1
    ]
    if not gutters:
        return list(rows)
    gutter = min(gutters) - 2
    result: list[Row] = []
    right_column: list[Row] = []
    for row in rows:
        cells = row.cells or (row,)
        if any(cell.left < gutter < cell.right for cell in cells):  # such as a title over both
            result += [*_by_column(right_column), row]
            right_column = []
            continue
        if left := [cell for cell in cells if cell.left < gutter]:
            result.append(side_by_side(left))
        if right := [cell for cell in cells if cell.left >= gutter]:
            right_column.append(side_by_side(right))
    return result + _by_column(right_column)


def _is_words(cell: Row) -> bool:
    return cell.text.count(" ") >= 2


def runs_of(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The rows in groups that stand one under the other."""
    group: list[Row] = []
    for row in rows:
        if group and not is_just_under(row, group[-1]):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def is_just_under(row: Row, above: Row) -> bool:
    return 0 < above.bottom - row.bottom < 2.5 * row.height and row.left < above.right + 3 * row.height


def _block(rows: list[Row]) -> _Block:
    left = min(row.left for row in rows)
    return _Block(rows, left, rows[-1].bottom, max(row.right for row in rows), rows[0].top)


def _place_of(picture: Row, rows: Sequence[Row]) -> int:
    """A picture is read after the last row that is above it."""
    shares_width = [
        index for index, row in enumerate(rows) if row.left < picture.right and picture.left < row.right + 100
    ]
    above = [index for index in shares_width if rows[index].top > picture.top]
    if above:
        return min(above, key=lambda index: rows[index].top) + 1
    return min(shares_width, default=0)

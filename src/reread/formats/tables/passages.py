"""Each row's passage: the one in its cell, the one that its id names, or the one above."""

import re
from dataclasses import dataclass, field

from reread.core.errors import RereadError, excerpt
from reread.formats.boilerplate import is_prose
from reread.formats.problems import Choice
from reread.formats.styled import cut, joined
from reread.formats.tables.exported import PASSAGE_COLUMN
from reread.formats.tables.joins import OtherSheets, as_name
from reread.formats.tables.sheet import Row
from reread.formats.tables.table import Table

_DITTO = re.compile(
    r"""[(\[]?(?:(?:same|see|use|as|refer to)(?: (?:as|the|passage|text|story|above|before|previous|row))*"""
    r"""|ditto|idem|ibid|above|cont(?:inued|'d)?|["”″〃^↑]{1,2}|'')\.?[)\]]?""",
    re.IGNORECASE,
)


@dataclass
class Passages:
    """The passages of a table. Its rows have to be asked for in order."""

    table: Table
    text_column: int | None
    name_column: int | None
    added_column: int | None  # reread's, in a table that it wrote
    by_name: dict[str, str]
    above: str
    by_row: dict[int, str] = field(default_factory=dict)
    paragraphs: list[str] = field(default_factory=list)  # from rows that hold nothing else

    def of(self, row: Row) -> str:
        table = self.table
        name = as_name(row.at(self.name_column))
        passage = cut(row.at(self.added_column)) or table.text(row, self.text_column)
        is_ditto = bool(_DITTO.fullmatch(passage) and self.above)
        if is_ditto:
            passage = ""
        if self.paragraphs:
            passage = self._after_paragraphs(passage)
            if name:
                self.by_name[name] = passage
        if name and self.by_name and not passage and not table.sheet.rows_stand_alone:
            if name not in self.by_name:
                header = table.columns.names[self.name_column or 0]
                raise RereadError(
                    f"Column {header!r} has {excerpt(row.at(self.name_column))}, which no passage has."
                )
            passage = table.clean(self.by_name[name])
        takes_the_one_above = not passage and (is_ditto or (table.fills_passages and self.above))
        if not takes_the_one_above:
            self.above = passage
        elif self.text_column is not None or self.name_column is not None:
            table.count("blank {passage|passages} took the passage above", Choice("fill_passages", False))
        self.by_row[row.number] = self.above
        return self.above

    def _after_paragraphs(self, passage: str) -> str:
        paragraphs = self.paragraphs
        self.paragraphs = []
        if passage and passage not in paragraphs:
            paragraphs.append(passage)
        return joined(paragraphs, "\n\n")


def passages_of(table: Table, other_sheets: OtherSheets) -> Passages:
    names = table.columns.names
    name_column = other_sheets.name_column
    if name_column is None:
        name_column = table.columns.roles.get("passage_id")
    text_column = table.columns.roles.get("passage")
    if text_column == name_column:  # beside a sheet of passages, a column headed "passage" may hold their ids
        text_column = None
    by_name = dict(other_sheets.passages)
    for row in table.rows:
        name = as_name(row.at(name_column))
        if name and row.at(text_column).strip():
            by_name.setdefault(name, cut(row.at(text_column)))
    added_column = names.index(PASSAGE_COLUMN) if PASSAGE_COLUMN in names else None
    above = by_name.get("") or _over_the_header(table, text_column)
    return Passages(table, text_column, name_column, added_column, by_name, above)


def _over_the_header(table: Table, text_column: int | None) -> str:
    """The passage above the header, if the sheet has no others. It takes two sentences, unlike a title."""
    texts = [max(row.texts, key=len) for row in table.above]
    passage = joined((table.clean(cut(text)) for text in texts if is_prose(text)), "\n\n")
    has_others = text_column is not None and table.filled(text_column)
    if has_others or not (table.fills_passages and is_prose(passage, 2)):
        return ""
    table.note("the text above the header is read as the passage.")
    return passage

"""Each row's passage: its own, the one that its id names, or the one above."""

import re

from reread.core.errors import RereadError, excerpt
from reread.formats.boilerplate import is_prose
from reread.formats.problems import Choice
from reread.formats.styled import cut, joined
from reread.formats.tables.exported import PASSAGE_COLUMN
from reread.formats.tables.joins import Beside, name
from reread.formats.tables.sheet import Row
from reread.formats.tables.table import Table

_DITTO = re.compile(
    r"""[(\[]?(?:(?:same|see|use|as|refer to)(?: (?:as|the|passage|text|story|above|before|previous|row))*"""
    r"""|ditto|idem|ibid|above|cont(?:inued|'d)?|["”″〃^↑]{1,2}|'')\.?[)\]]?""",
    re.IGNORECASE,
)


class Passages:
    """Rows have to be asked for in order."""

    def __init__(self, table: Table, beside: Beside) -> None:
        self.table, self.by_name = table, dict(beside.passages)
        names, roles = table.columns.names, table.columns.roles
        self.naming = roles.get("passage_id") if beside.column is None else beside.column
        # Beside a sheet of passages, a column that is headed "passage" may hold their ids.
        self.own = None if roles.get("passage") == self.naming else roles.get("passage")
        self.added = names.index(PASSAGE_COLUMN) if PASSAGE_COLUMN in names else None
        for row in table.rows:
            if (own := name(row.at(self.naming))) and row.at(self.own).strip():
                self.by_name.setdefault(own, cut(row.at(self.own)))
        self.by_row: dict[int, str] = {}
        self.paragraphs: list[str] = []  # from rows that hold nothing else
        self.above = self.by_name.get("", "") or self._over_the_header()

    def add(self, paragraph: str) -> None:
        self.paragraphs.append(paragraph)

    def of(self, row: Row) -> str:
        table, called = self.table, name(row.at(self.naming))
        passage = cut(row.at(self.added)) or table.text(row, self.own)
        if is_ditto := bool(_DITTO.fullmatch(passage) and self.above):
            passage = ""
        if self.paragraphs:
            passage = joined(
                [*self.paragraphs, *([passage] if passage not in ("", *self.paragraphs) else [])], "\n\n"
            )
            self.by_name |= {called: passage} if called else {}
            self.paragraphs = []
        if called and self.by_name and not passage and not table.sheet.is_whole:
            if called not in self.by_name:
                column = table.columns.names[self.naming or 0]
                raise RereadError(
                    f"Column {column!r} has {excerpt(row.at(self.naming))}, which no passage has."
                )
            passage = table.clean(self.by_name[called])
        if passage or not (is_ditto or (table.fills and self.above)):
            self.above = passage
        elif self.own is not None or self.naming is not None:
            table.notices[
                "blank {passage|passages} took the passage above", Choice("fill_passages", False)
            ] += 1
        self.by_row[row.number] = self.above
        return self.above

    def _over_the_header(self) -> str:
        """A title has no two sentences. Where it has a column for passages, a sheet's are in that."""
        table = self.table
        texts = [max(row.cells, key=len) for row in table.above]
        first = next((index for index, text in enumerate(texts) if is_prose(text)), len(texts))
        passage = joined((table.clean(cut(text)) for text in texts[first:] if is_prose(text)), "\n\n")
        if not (table.fills and is_prose(passage, 2)) or (self.own is not None and table.cells(self.own)):
            return ""
        table.note("the text above the header is read as the passage.")
        return passage

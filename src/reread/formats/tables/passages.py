"""Each row's passage: its own, the one that its id names, or the one above."""

from collections.abc import Mapping

from reread.core.errors import RereadError, excerpt
from reread.formats.tables.sheet import Row
from reread.formats.tables.table import Table


class Passages:
    """`elsewhere` holds the passages of other sheets, by id. Rows have to be asked for in order."""

    def __init__(self, table: Table, elsewhere: Mapping[str, str]) -> None:
        self.table, self.above = table, ""
        self.fills = table.options.fill_passages and table.sheet.kind != "objects"
        pairs = ((table.raw(row, "passage_id"), table.raw(row, "passage")) for row in reversed(table.rows))
        self.by_id = {name: passage for name, passage in pairs if name and passage} | dict(elsewhere)
        # Beside a sheet of passages, a column that is headed "passage" may hold their ids.
        holds_ids = any(table.raw(row, "passage") in elsewhere for row in table.rows)
        self.id_role = "passage" if holds_ids else "passage_id"
        if elsewhere and not {"passage", "passage_id"} & table.columns.roles.keys():
            raise RereadError(
                f"{table.sheet.place} has no column that says which passage a question is about. "
                "Pass --column passage_id=NAME."
            )

    def of(self, row: Row) -> str:
        table, name = self.table, self.table.raw(row, self.id_role)
        passage = "" if self.id_role == "passage" else table.text(row, table.columns.roles.get("passage"))
        if name and self.by_id and not passage:
            if name not in self.by_id:
                raise RereadError(f"{table.column(self.id_role)} has {excerpt(name)}, which no passage has.")
            passage = table.clean(self.by_id[name])
        if passage or not (self.fills and self.above):
            self.above = passage
        else:
            table.notices["blank passages took the passage above (--no-fill-passages turns that off)"] += 1
        return self.above

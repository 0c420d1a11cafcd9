"""From the rows of a table to questions. No row is dropped, merged or re-keyed without a word."""

import logging
import re
import string
from collections.abc import Sequence
from typing import NamedTuple

from reread.core import limits
from reread.core.errors import RereadError, excerpt
from reread.core.question import Question
from reread.formats.tables import cells, keys
from reread.formats.tables.passages import Passages
from reread.formats.tables.sheet import Row
from reread.formats.tables.table import Table

_SELECT_ALL = re.compile(r"\b(?:select|choose|check|tick|mark) all that\b", re.IGNORECASE)
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0", "")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MANGLED = re.compile(rf"\d\d?-{_MONTH}|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d|#NAME\?")


class Draft(NamedTuple):
    """A row that has been read up to its key, which has to wait for all the others."""

    row: Row
    passage: str
    question: str
    keyed: keys.Keyed


class RowReader:
    def __init__(self, table: Table, passages: Passages) -> None:
        self.table, self.passages = table, passages
        self.columns, self.notices = table.columns, table.notices
        self.separator = cells.list_separator([row.at(self.columns.listed) for row in table.rows])
        self.asks = 2 * sum(bool(table.raw(row, "question")) for row in table.rows) > len(table.rows)

    def read(self) -> list[Question]:
        drafts: list[Draft] = []
        for row in self.table.rows:
            with self.table.problems.at(self.table.sheet.at(row)):
                drafts += filter(None, [self._draft(row)])
        drafts = self._without_labels(drafts)
        convention = self._convention(drafts)
        questions = []
        for draft in drafts:
            with self.table.problems.at(self.table.sheet.at(draft.row)):
                questions.append(self._question(draft, convention))
        self.table.give_notices()
        return questions

    def _draft(self, row: Row) -> Draft | None:
        table = self.table
        if [cell.strip() for cell in row.cells] == list(self.columns.names):
            self.notices["repeats of the header were passed over"] += 1
            return None
        passage = self.passages.of(row)  # first, so that a bad row still hands its passage on to the next
        question, key = (table.text(row, self.columns.roles.get(role)) for role in ("question", "answer"))
        options = self._options(row)
        if table.raw(row, "passage") and not (question or key or options) and self.passages.fills:
            self.notices["rows hold only a passage, which goes to the rows below"] += 1
            return None
        if table.sheet.kind == "text":
            self._check_width(row)
        if self.asks and not question:
            raise RereadError(f"{table.column('question')} is empty. Write the question, or delete the row.")
        self.notices["rows ask no question, so their options continue the passage"] += not question
        if (flag := table.raw(row, "multiple").casefold()) not in _YES + _NO:
            raise RereadError(f"{table.column('multiple')} has {excerpt(flag)}. Write yes or no.")
        multiple = table.options.multiple or flag in _YES or bool(_SELECT_ALL.search(question))
        names = [self.columns.names[index] for index in self.columns.options]
        return Draft(row, passage, question, keys.Keyed(row.number, key, options, names, multiple))

    def _check_width(self, row: Row) -> None:
        """A cell too many or too few would put an option in the key's place."""
        width = len(self.columns.names)
        if extra := [cell for cell in row.cells[width:] if cell.strip()]:
            raise RereadError(
                f"It has {len(row.cells)} cells under {width} columns, with {excerpt(extra[0])} left over. "
                "Put quotes around a cell that holds the delimiter."
            )
        if len(row.cells) <= self.columns.roles.get("answer", -1):
            raise RereadError(
                f"It has {len(row.cells)} cells under {width} columns. {self.table.column('answer')} is not "
                "reached. Keep a cell for each column, even an empty one."
            )

    def _options(self, row: Row) -> list[str]:
        table, columns = self.table, self.columns
        if columns.listed is None:
            places = columns.options or sorted([columns.roles["answer"], *columns.distractors])
            options = [table.text(row, index) for index in places]
        else:
            items = cells.split_list(table.checked(row, columns.listed), self.separator)
            right = [table.text(row, columns.roles["answer"])] if columns.distractors else []
            options = right + [table.clean(item.strip()) for item in items]
        while options and not options[-1]:
            options.pop()
        if len(options) > limits.OPTIONS:
            raise RereadError(f"It has {len(options)} options, and the limit is {limits.OPTIONS}.")
        if any(_MANGLED.fullmatch(option) for option in options):
            self.notices[
                "rows have an option that a spreadsheet may have turned into a date or an error"
            ] += 1
        return options

    def _without_labels(self, drafts: list[Draft]) -> list[Draft]:
        bare = [cells.without_labels(draft.keyed.options) for draft in drafts]
        if not all(bare):
            return drafts
        self.notices["rows had their options' own letters taken off"] += len(drafts)
        return [
            d._replace(keyed=d.keyed._replace(options=o or ())) for d, o in zip(drafts, bare, strict=True)
        ]

    def _convention(self, drafts: Sequence[Draft]) -> str:
        keyed, place = [draft.keyed for draft in drafts if draft.keyed.key], self.table.sheet.place
        if self.columns.distractors or not keyed:
            return "text"
        try:
            convention = self.table.options.keys or keys.decide(keyed)
        except RereadError as error:
            raise RereadError(f"{place}: {self.table.column('answer')}: {error}") from error
        self.table.problems.note(
            f"{place}: the keys are read as {keys.DESCRIPTIONS[convention]}.", logging.INFO
        )
        return convention

    def _question(self, draft: Draft, convention: str) -> Question:
        row, keyed = draft.row, draft.keyed
        kept = [index for index, option in enumerate(keyed.options) if option]
        key = self._key(keyed, convention) if len(kept) > 1 or keyed.multiple else None
        meta = {"row": row.number, "columns": self.table.own_cells(row)}
        if self.table.sheet.name:
            meta["sheet"] = self.table.sheet.name
        if self.columns.distractors:
            meta["key_apart"] = True
        if len(kept) < len(keyed.options):
            meta["letters"] = "".join(string.ascii_uppercase[index] for index in kept)
            self.notices["rows have an empty cell between their options, which is no option"] += 1
        if key and len(key) > 1 and not keyed.multiple:
            self.notices[
                "rows have several keys, and so are select-all (--multiple makes every row that)"
            ] += 1
        return Question(
            id=self.table.raw(row, "id"),
            passage=str(draft.passage),
            question=str(draft.question),
            options=[str(keyed.options[index]) for index in kept],
            correct=None if key is None else [kept.index(index) for index in key],
            multiple=keyed.multiple,
            group=self.table.raw(row, "group") or None,
            meta=meta,
        )

    def _key(self, keyed: keys.Keyed, convention: str) -> keys.Key | None:
        if not keyed.key and self.columns.distractors:
            raise RereadError(f"{self.table.column('answer')} is empty. Write the right answer in it.")
        if not keyed.key:
            self.notices["rows have no key"] += "answer" in self.columns.roles
            return None
        if (key := keys.parse(keyed, convention)) is None:
            raise RereadError(
                f"{self.table.column('answer')} has {excerpt(keyed.key)}, which does not pick out one "
                f"of this row's {sum(map(bool, keyed.options))} options. "
                f"Write it like the file's other keys: {keys.DESCRIPTIONS[convention]}."
            )
        return key

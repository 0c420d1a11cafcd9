"""From the rows of one sheet to questions. No row is dropped, merged or re-keyed without a word."""

import logging
import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reread import limits
from reread.errors import RereadError, excerpt
from reread.formats.options import ReadOptions
from reread.formats.problems import Problems
from reread.formats.tables import cells, keys
from reread.formats.tables.headers import Columns
from reread.formats.tables.sheet import Listed, Row, Sheet, Unreadable
from reread.question import Question

logger = logging.getLogger(__name__)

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
    def __init__(
        self,
        sheet: Sheet,
        columns: Columns,
        passages: Mapping[str, str],
        options: ReadOptions,
        problems: Problems,
    ) -> None:
        self.sheet, self.columns, self.passages = sheet, columns, passages
        self.options, self.problems = options, problems
        self.own_names = _distinct(columns.names)
        self.notices: Counter[str] = Counter()
        self.above = ""  # the last passage

    def read(self, rows: Sequence[Row]) -> list[Question]:
        lists = [
            self.columns.roles.get("options"),
            *self.columns.distractors[: len(self.columns.distractors) == 1],
        ]
        self.separator = cells.list_separator([_at(row, index) for row in rows for index in lists])
        self.asks = 2 * sum(bool(self._raw(row, "question")) for row in rows) > len(rows)
        self.joins_by = self._join_column(rows)
        self.by_id = {
            self._raw(row, "passage_id"): self._raw(row, "passage")
            for row in reversed(rows)
            if self._raw(row, "passage")
        }
        drafts: list[Draft] = []
        for row in rows:
            with self.problems.at(self.sheet.at(row)):
                drafts += filter(None, [self._draft(row)])
        drafts = self._without_labels(drafts)
        convention = self._convention(drafts)
        questions = []
        for draft in drafts:
            with self.problems.at(self.sheet.at(draft.row)):
                questions.append(self._question(draft, convention))
        self._give_notices()
        return questions

    def _draft(self, row: Row) -> Draft | None:
        if [cell.strip() for cell in row.cells] == list(self.columns.names):
            self.notices["repeats of the header were passed over"] += 1
            return None
        passage = self._passage(row)  # first, so that a bad row still hands its passage on to the next
        question = self._text(row, self.columns.roles.get("question"))
        options, key = self._options(row), self._text(row, self.columns.roles.get("answer"))
        if self._raw(row, "passage") and not (question or key or any(options)) and self._fills:
            self.notices["rows hold only a passage, which goes to the rows below"] += 1
            return None
        self._check_shape(row)
        if self.asks and not question:
            raise RereadError(
                f"Column {self._name('question')} is empty. Write the question, or delete the row."
            )
        self.notices["rows ask no question, so their options continue the passage"] += not question
        flag = self._raw(row, "multiple").casefold()
        if flag not in _YES + _NO:
            raise RereadError(f"Column {self._name('multiple')} has {excerpt(flag)}. Write yes or no.")
        multiple = self.options.multiple or flag in _YES or bool(_SELECT_ALL.search(question))
        names = [self.columns.names[index] for index in self.columns.options]
        return Draft(row, passage, question, keys.Keyed(row.number, key, options, names, multiple))

    def _check_shape(self, row: Row) -> None:
        if self.sheet.kind != "text":
            return
        width = max(index for index, name in enumerate(self.columns.names, 1) if name)
        if extra := [cell for cell in row.cells[len(self.columns.names) :] if cell.strip()]:
            raise RereadError(
                f"It has {len(row.cells)} cells under {width} columns, with {excerpt(extra[0])} left over. "
                "Put quotes around a cell that holds the delimiter."
            )
        answer = self.columns.roles.get("answer", -1)
        if len(row.cells) <= answer:
            raise RereadError(
                f"It has {len(row.cells)} cells and stops before column {self._name('answer')}. "
                "Keep a cell for each column, even an empty one."
            )

    @property
    def _fills(self) -> bool:
        return self.options.fill_passages and self.sheet.kind != "objects"

    def _passage(self, row: Row) -> str:
        name = self._raw(row, self.joins_by or "passage_id")
        passage = "" if self.joins_by == "passage" else self._text(row, self.columns.roles.get("passage"))
        if name and not passage:
            if not (found := self.passages.get(name) or self.by_id.get(name)) and (
                self.joins_by or self.by_id
            ):
                column = self._name(self.joins_by or "passage_id")
                raise RereadError(f"Column {column} has {excerpt(name)}, which no passage has.")
            passage = self._clean(found or "")
        if passage:
            self.above = passage
        elif self._fills and self.above:
            self.notices["blank passages took the passage above (--no-fill-passages turns that off)"] += 1
            return self.above
        return passage

    def _join_column(self, rows: Sequence[Row]) -> str | None:
        """The role of the column that names passages on another sheet."""
        if not self.passages:
            return None
        if any(self._raw(row, "passage") in self.passages for row in rows):
            return "passage"
        if "passage_id" in self.columns.roles:
            return "passage_id"
        if "passage" not in self.columns.roles:
            raise RereadError(
                f"{self.sheet.place} has no column that says which passage a question is about. "
                "Pass --column passage_id=NAME."
            )
        return None

    def _options(self, row: Row) -> list[str]:
        columns = self.columns
        if "options" in columns.roles:
            options = self._listed(row, columns.roles["options"])
        elif len(columns.distractors) == 1 and self._is_list(columns.distractors[0]):
            options = [self._text(row, columns.roles["answer"]), *self._listed(row, columns.distractors[0])]
        else:
            places = columns.options or sorted([columns.roles["answer"], *columns.distractors])
            options = [self._text(row, index) for index in places]
        while options and not options[-1]:
            options.pop()
        if len(options) > limits.OPTIONS:
            raise RereadError(f"It has {len(options)} options, and the limit is {limits.OPTIONS}.")
        if any(_MANGLED.fullmatch(option) for option in options):
            self.notices[
                "rows have an option that a spreadsheet may have turned into a date or an error"
            ] += 1
        return options

    def _is_list(self, index: int) -> bool:
        return self.columns.names[index].casefold().endswith("s")

    def _listed(self, row: Row, index: int) -> list[str]:
        return [
            self._clean(item.strip()) for item in cells.split_list(self._checked(row, index), self.separator)
        ]

    def _without_labels(self, drafts: list[Draft]) -> list[Draft]:
        bare = [cells.without_labels(draft.keyed.options) for draft in drafts]
        if not drafts or not all(bare):
            return drafts
        self.notices["rows had their options' own letters taken off"] += len(drafts)
        return [
            d._replace(keyed=d.keyed._replace(options=o or ())) for d, o in zip(drafts, bare, strict=True)
        ]

    def _convention(self, drafts: Sequence[Draft]) -> str:
        keyed = [draft.keyed for draft in drafts if draft.keyed.key]
        if self.columns.distractors or not keyed:
            return "text"
        try:
            convention = self.options.keys or keys.decide(keyed)
        except RereadError as error:
            raise RereadError(f"{self.sheet.place}, column {self._name('answer')}: {error}") from error
        logger.info(f"{self.sheet.place}: the keys are read as {keys.DESCRIPTIONS[convention]}.")
        return convention

    def _question(self, draft: Draft, convention: str) -> Question:
        row, keyed = draft.row, draft.keyed
        kept = [index for index, option in enumerate(keyed.options) if option]
        key = self._key(keyed, convention) if len(kept) > 1 or keyed.multiple else None
        meta = {
            "row": row.number,
            "columns": {name: _at(row, index) for index, name in self.own_names.items()},
        }
        if self.sheet.name:
            meta["sheet"] = self.sheet.name
        if len(kept) < len(keyed.options):
            meta["letters"] = "".join(string.ascii_uppercase[index] for index in kept)
            self.notices["rows have an empty cell between their options, which is no option"] += 1
        if key and len(key) > 1 and not keyed.multiple:
            self.notices[
                "rows have several keys, and so are select-all (--multiple makes every row that)"
            ] += 1
        return Question(
            id=self._raw(row, "id"),
            passage=str(draft.passage),
            question=str(draft.question),
            options=[str(keyed.options[index]) for index in kept],
            correct=None if key is None else [kept.index(index) for index in key],
            multiple=keyed.multiple,
            group=self._raw(row, "group") or None,
            meta=meta,
        )

    def _key(self, keyed: keys.Keyed, convention: str) -> keys.Key | None:
        if not keyed.key and self.columns.distractors:
            raise RereadError(f"Column {self._name('answer')} is empty. Write the right answer in it.")
        if not keyed.key:
            self.notices["rows have no key"] += "answer" in self.columns.roles
            return None
        if (key := keys.parse(keyed, convention)) is None:
            raise RereadError(
                f"Column {self._name('answer')} has {excerpt(keyed.key)}, which does not pick out one "
                f"of this row's {sum(map(bool, keyed.options))} options. "
                f"Write it like the file's other keys: {keys.DESCRIPTIONS[convention]}."
            )
        return key

    def _give_notices(self) -> None:
        unused = [
            n
            for i, n in enumerate(self.columns.names)
            if n and i not in self.columns.used and not n.startswith("reread_")
        ]
        if unused:
            listed = ", ".join(excerpt(name) for name in unused[:10])
            level = logging.INFO if {"passage", "passage_id"} & self.columns.roles.keys() else logging.WARNING
            logger.log(
                level, f"{self.sheet.place}: not read, but kept: {listed}. --column ROLE=NAME reads one."
            )
        for notice, count in (+self.notices).items():
            logger.warning(f"{self.sheet.place}: {count} {notice}.")

    def _raw(self, row: Row, role: str) -> str:
        return _at(row, self.columns.roles.get(role)).strip()

    def _text(self, row: Row, index: int | None) -> str:
        cell = self._checked(row, index)
        return cell if isinstance(cell, Listed) else self._clean(cell)

    def _checked(self, row: Row, index: int | None) -> str:
        cell = _at(row, index)
        if index is not None and isinstance(cell, Unreadable):
            raise RereadError(
                f"Column {self.columns.names[index]!r} has {excerpt(str(cell))}, {cell.problem}"
            )
        return cell if isinstance(cell, Listed) else cell.strip()

    def _clean(self, text: str) -> str:
        plain = text if self.options.keep_html else cells.without_html(text)
        self.notices["cells had HTML, which was taken out (--keep-html keeps it)"] += plain != text
        return plain

    def _name(self, role: str) -> str:
        return repr(self.columns.names[self.columns.roles[role]])


def _at(row: Row, index: int | None) -> str:
    return row.cells[index] if index is not None and index < len(row.cells) else ""


def _distinct(names: Sequence[str]) -> dict[int, str]:
    """The user's columns, each with a name of its own. Those that an earlier answer added are not theirs."""
    uses: Counter[str] = Counter()
    distinct = {}
    for index, name in enumerate(names):
        uses[name] += 1
        if not name.startswith("reread_") and any(names[index:]):
            distinct[index] = name if name and uses[name] == 1 else f"{name or 'column'} ({index + 1})"
    return distinct

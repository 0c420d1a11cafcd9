"""GLUE, SNLI and SciTail as published: tabs part the cells, and a quote mark is always text."""

import re

from reread.formats.tables.sheet import Row, Sheet

_HEADERS = re.compile(
    r"sentence\tlabel|index\tsentence|Quality\t#1 ID\t.*|id\t(qid1\tqid2\t)?question1\tquestion2.*"
    r"|index\tquestion\tsentence(\tlabel)?|(index|gold_label)\t(.*\t)?sentence1\tsentence2(\t.*)?"
    r"|index\t#1 ID\t.*"
)
_WITHOUT_HEADER = {
    r"[\w-]+\t[01]\t[*?]*\t[^\t]+": ["source", "label", "mark", "sentence"],  # CoLA
    r"[^\t]+\t[^\t]+\t(entails|neutral)": ["premise", "hypothesis", "label"],  # SciTail
}


def sheet(text: str, place: str) -> Sheet | None:
    """The rows of one of these sets, or None for any other text."""
    first = text.lstrip("\n").partition("\n")[0]
    names = next((names for shape, names in _WITHOUT_HEADER.items() if re.fullmatch(shape, first)), None)
    if not (names or _HEADERS.fullmatch(first)):
        return None
    rows = [Row(number, line.split("\t")) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if first.endswith("\tgold_label"):  # a row has from one annotator's label to five before this one
        width = len(rows[0].texts)
        rows = [_with_label_last(row, width) for row in rows]
    return Sheet(place, [Row(0, names), *rows] if names else rows)


def _with_label_last(row: Row, width: int) -> Row:
    *others, label = row.texts
    padded = others + [""] * width
    return Row(row.number, [*padded[: width - 1], label])

"""What a typed line starts with: a question's number, an option's letter, or a word such as "Answer:"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from reread.formats.documents.lines import Line
from reread.formats.styled import cut, joined

NUMBER = re.compile(
    r"(?:#{1,6} |_{2,}+\s*+)?(?:\*\*)?(?P<word>Q(?:uestion)?\.? ?#?)?\(?(?P<number>\d{1,5}+)"
    r"(?:[)．、\t]|[.:](?!\d)| [-–] |(?(word)\b|(?!)))(?:\*\*)?\s*+",
    re.IGNORECASE,
)
OPTION = re.compile(
    r"(?:[-•] (?=\W{0,2}[A-Za-z][.)]|\[))?(?P<star>\*(?!\*) ?|[✓✔] ?)?(?P<bold>\*\*)?"
    r"(?:(?P<box>\[[ *x]?\]|[-☐☑☒○◯●•◦](?=\s))"
    r"|[(\[]?(?P<letter>[A-Za-z])(?:\.?[)\]]|[．、\t]|\.(?![A-Za-z]\.)|:\s| [-–] ))\s*+"
)
ANSWER = re.compile(
    r"[*_(\[]{0,2}(?:the )?(?:(?:correct|right) )?(?:answers?|ans|key|correct(?: option| choice)?|solution)\b"
    r"[*_]{0,2}(?:\s*+[-–:=.]| is:?(?= \(?[A-Z]\W*$))[*_\s]*+",
    re.IGNORECASE,
)
# What a question's author adds to it, and text2qti's settings.
REMARK = re.compile(
    r"\W{0,2}(?:explanation|rationale|feedback|reason|hint|points?|pts|marks?|type|title|difficulty|dif|ref|obj|top"
    r"|objective|standard|shuffle answers|show correct answers|one question at a time|can't go back"
    r"|feedback is solution|(?:solutions )?pick|points per question|solutions \w+ groups)\W{0,2}:"
    r"|(?:\.\.\.|[+!~@]) |(?-i:(?:END_)?GROUP$)|[-_=*\s]{3,}$",
    re.IGNORECASE,
)
_IN_A_ROW = re.compile(r"(?<!\S)\*?\(?([A-Za-z])(?:\)|\.(?=\s))")
_ANSWER_AT_END = re.compile(r"(?<=\s)\(?(?:Correct )?(?:Answer|ANSWER|Ans|ANS): ?\(?[A-Ha-h]\)?\.?$")
_LONGEST_ROW = 2000  # characters


def letter_of(line: Line) -> int | None:
    """The letter of the option that a line starts, counted from 0."""
    found = None if line.role in ("passage", "question") else OPTION.match(line.text)
    return ord(found["letter"].upper()) - ord("A") if found and found["letter"] else None


def number_of(line: Line) -> int | None:
    found = None if line.role in ("passage", "option") else NUMBER.match(line.text)
    return int(found["number"]) if found else None


def one_to_a_line(lines: Sequence[Line]) -> Iterator[Line]:
    """The lines, split where options stand side by side, or share a line with their question or key."""
    for index, line in enumerate(lines):
        is_labelled = letter_of(line) is not None or number_of(line) is not None
        if line.role not in ("", "heading") or len(line.text) > _LONGEST_ROW or not is_labelled:
            yield line
            continue
        below = {letter_of(other) for other in lines[index + 1 : index + 3]}
        edges = sorted(
            {0, *_starts(line, below), *(key.start() for key in _ANSWER_AT_END.finditer(line.text))}
        )
        first, *rest = (cut(line.text, start, end) for start, end in pairwise([*edges, len(line.text)]))
        yield line._replace(text=first)
        yield from map(Line, rest)


def _starts(line: Line, below: set[int | None]) -> list[int]:
    """Where options start in a line. After one space it takes more, since a name may be Susan B. Anthony."""
    first = letter_of(line)
    places = {} if first is None else {first: 0}
    wide = []
    for found in _IN_A_ROW.finditer(line.text, 1):
        letter = ord(found[1].upper()) - ord("A")
        start = found.start()
        is_wide = line.text[start - 1] == "\t" or line.text[start - 2 : start].isspace()
        is_in_next_column = is_wide and first is not None and letter in (first + 2, first + 3)
        is_next = letter == max(places, default=-1) + 1 or is_in_next_column
        if is_next and (is_wide or letter not in below):
            places[letter] = start
            wide.append(is_wide or ")" in found[0])
    is_half = len(places) == 2 and (first == 2 or (first == 0 and 2 in below))
    return list(places.values()) if len(places) > 1 and (all(wide) or len(places) > 2 or is_half) else []


def unlabelled(lines: Sequence[Line]) -> tuple[str, bool]:
    """An option's words, and whether its label marks it as right."""
    label = OPTION.match(lines[0].text)
    assert label
    text = cut(joined([cut(lines[0].text, label.end()), *(line.text for line in lines[1:])], " "))
    is_bold = bool(label["bold"]) and text.endswith("**") and not text.startswith("**")
    if is_bold:
        text = cut(text, 0, -2)
    elif label["bold"] and text.startswith("**"):
        text = cut(text, 2)
    return text, bool(label["star"]) or is_bold or label["box"] in ("[*]", "[x]", "☑", "☒")

"""GIFT, Moodle's text format."""

import logging
import re
from collections.abc import Iterator, Sequence

from reread.core.errors import RereadError
from reread.core.question import BLANK, Question
from reread.core.references import needs_order
from reread.formats import exam
from reread.formats.documents import markup
from reread.formats.exam import ExamBuilder
from reread.formats.html_cells import is_formatting, without_html
from reread.formats.marks import TRUE_OR_FALSE
from reread.formats.problems import Problems
from reread.text.counting import counted

logger = logging.getLogger(__name__)

_SIGN = re.compile(
    r"(?<!\\)\{\s*+(?:[=~]|(?:T|F|TRUE|FALSE)\s*+[#}])|^\$CATEGORY:|^::[^:\n]{1,200}::", re.MULTILINE
)
# While an item is parsed, what it escapes is hidden as a lone surrogate, which no text holds.
_HIDDEN = {character: chr(0xD800 + place) for place, character in enumerate("~=#{}:\\n")}
_SHOWN = str.maketrans({hidden: own.replace("n", "\n") for own, hidden in _HIDDEN.items()})
_ESCAPE = re.compile(r"\\([~=#{}:\\n])")
_FORMAT = re.compile(r"\s*+\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*+%(-?\d{1,3}(?:\.\d+)?)%")


def matches(text: str) -> bool:
    return bool(_SIGN.search(text))


def read(text: str, place: str, problems: Problems) -> list[Question]:
    found = ExamBuilder(place, problems)
    items = {number: _ESCAPE.sub(lambda escape: _HIDDEN[escape[1]], item) for number, item in _items(text)}
    fields = (re.split(r"::|[{}~=#]", item) for item in items.values() if "[html]" not in item)
    usual = (
        "moodle"
        if is_formatting([part.translate(_SHOWN).strip() for part in item] for item in fields)
        else "plain"
    )
    for number, item in items.items():
        with problems.at(f"{place}, line {number}"):
            _read_item(item, usual, found)
    return found.questions()


def _items(text: str) -> Iterator[tuple[int, str]]:
    """Blank lines part them. People also leave them between braces, where they can mean nothing else."""
    lines: list[str] = []
    first, is_open = 1, False
    for number, line in enumerate([*map(str.strip, text.split("\n")), "", "::"], 1):
        if lines and (line.startswith("::") or not (line or is_open)):
            yield first, "\n".join(lines)
            lines, is_open = [], False
        if line and not line.startswith(("//", "$CATEGORY:")):
            first = first if lines else number
            lines.append(line)
            braces = re.findall("[{}]", re.sub(r"\\.", "", line))
            is_open = braces[-1] == "{" if braces else is_open


def _read_item(item: str, usual: str, found: ExamBuilder) -> None:
    """`usual` is the format of an item that names none."""
    title, _, item = (
        item[2:].partition("::") if item.startswith("::") and "::" in item[2:] else ("", "", item)
    )
    form = named[1] if (named := _FORMAT.match(item)) else usual
    before, opened, rest = item.partition("{")
    answers, closed, after = rest.partition("}")
    if not opened:
        return found.text(_text(item, form))
    if not closed or "{" in rest:
        raise RereadError(r"Its braces do not pair up. Write \{ and \} for those in the text.")
    answers, _, feedback = answers.strip().partition("####")
    has_gap = bool(_text(after, form))
    stem = _text(before + BLANK + after if has_gap else before, form)
    if (verdict := answers.partition("#")[0].strip().upper()) in ("T", "TRUE", "F", "FALSE"):
        options, weights = list(TRUE_OR_FALSE), [100.0 * (verdict[0] == own) for own in "TF"]
    elif "~" in answers and not answers.startswith("#"):
        options, weights = [], []
        for mark, answer in re.findall(r"([~=])([^~=]*)", answers):
            weight = _WEIGHT.match(answer)
            options.append(_text(answer[weight.end() if weight else 0 :].partition("#")[0], form))
            weights.append(float(weight[1]) if weight else 100.0 * (mark == "="))
    else:
        return found.leave_out()
    multiple = "~" in answers and "=" not in answers and min(weights) < 0
    name, key = markup.plain(title.translate(_SHOWN)), exam.key_by_weight(weights)
    return found.ask(stem, options, key, name=name, multiple=multiple, feedback=_text(feedback, form))


def _text(text: str, form: str) -> str:
    if named := _FORMAT.match(text):
        form, text = named[1], text[named.end() :]
    return formatted(text.translate(_SHOWN), form)


def formatted(text: str, form: str) -> str:
    """The words of a text in one of Moodle's formats."""
    if form == "html":
        return markup.plain(text)
    if form == "markdown":
        return markup.plain(markup.from_markdown(text))
    return text.strip() if form.startswith("plain") else without_html(text.strip())


def write(questions: Sequence[Question], seed: int = 0) -> bytes:
    """A passage is a description above its questions. GIFT has no way to turn shuffling off."""
    items = list(exam.items(questions, seed, keeps_order=False))
    blocks = [
        f"::Passage::[html]{_escaped(item)}\n" if isinstance(item, str) else _block(item) for item in items
    ]
    asked = (item for item in items if isinstance(item, Question))
    if unclear := [question for question in asked if any(map(needs_order, question.options))]:
        logger.warning(
            f"It is not clear whether an option names others in {counted(len(unclear), 'question')}, such as "
            f"{unclear[0].name}, and GIFT cannot turn shuffling off. Turn it off in Moodle, or write .xml."
        )
    return "\n".join(blocks).encode()


def _block(question: Question) -> str:
    weights = exam.weights(question, "GIFT")
    marks = (f"~%{own}%" if question.multiple else "~" if own == "0" else "=" for own in weights)
    lines = [f"{mark}[html]{_escaped(text)}" for mark, text in zip(marks, question.options, strict=True)]
    lines += [f"####[html]{_escaped(own)}"] if (own := exam.feedback(question)) else []
    answers = "".join(f"  {line}\n" for line in lines)
    return f"::{_escaped(question.id) or 'Question'}::[html]{_escaped(question.question)} {{\n{answers}}}\n"


def _escaped(text: str) -> str:
    """As HTML on one line, since Moodle shows it as HTML and a blank line would end the question."""
    # GIFT has no sure escape for these: a leading % is a weight, // a comment and [ a format.
    escaped = re.sub(r"[\\%\[]|/(?=/)", lambda found: f"&#{ord(found[0])};", markup.as_html(text))
    return re.sub(r"[~=#{}:]", r"\\\g<0>", escaped)

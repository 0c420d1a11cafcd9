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
from reread.formats.inputs import Input
from reread.formats.marks import TRUE_OR_FALSE
from reread.text.counting import counted

logger = logging.getLogger(__name__)

_HEADING = re.compile(r"^\$CATEGORY:|^::[^:\n]{1,200}::", re.MULTILINE)
_CHOICES = re.compile(r"(?<!\\)\{\s*+(?:=(?:\\.|[^{}~\\])*+~|~(?:\\.|[^{}~=\\])*+[~=])(?:\\.|[^{}\\])*+")
_LAST_ANSWER = re.compile(r"(?<!\\)\{\s*+(?:T|F|TRUE|FALSE|[=~][^{}]*+)\s*+(?:#[^{}]*+)?\}\W{0,3}\Z")
# An option after the first, on its own line or beside the first. "A." alone may be an initial.
_LATER_OPTION = re.compile(r"^\*?\(?(?:[B-H]|A[.)].{1,200}\s\*?\(?B)[.)]", re.MULTILINE | re.IGNORECASE)
_MOST_TEXTS = 3  # to a question, in a file that has only true-or-false or short answers
# While an item is parsed, what it escapes is hidden as a lone surrogate, which no text holds.
_HIDDEN = {character: chr(0xD800 + place) for place, character in enumerate("~=#{}:\\n")}
_SHOWN = str.maketrans({hidden: shown.replace("n", "\n") for shown, hidden in _HIDDEN.items()})
_ESCAPE = re.compile(r"\\([~=#{}:\\n])")
_FORMAT = re.compile(r"\s*+\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*+%(-?\d{1,3}(?:\.\d+)?)%")


def accepts(source: Input) -> bool:
    """Whether its items have GIFT's answers. Braces are not enough, since a text or a test may use them."""
    text = source.typed_text
    if "{" not in text and not _HEADING.search(text):
        return False
    items = [item for _, item in _items(text)]
    answered = sum(map(_has_answers, items))
    typed = sum(1 for item in items if _LATER_OPTION.search(item) and not _has_answers(item))
    if _HEADING.search(text):
        return answered >= typed
    has_choices = any(map(_CHOICES.search, items))
    return answered > typed and (has_choices or len(items) - answered <= _MOST_TEXTS * answered)


def _has_answers(item: str) -> bool:
    """Whether it has choices in braces with no lettered options under them, or else ends in an answer."""
    if choices := _CHOICES.search(item):
        return not _LATER_OPTION.search(item, choices.end())
    return bool(_LAST_ANSWER.search(item)) and not _LATER_OPTION.match(item.rpartition("\n")[2])


def read(source: Input) -> list[Question]:
    found = ExamBuilder(source.place, source.problems)
    text = source.typed_text
    items = {number: _ESCAPE.sub(lambda escape: _HIDDEN[escape[1]], item) for number, item in _items(text)}
    fields = (re.split(r"::|[{}~=#]", item) for item in items.values() if "[html]" not in item)
    has_html = is_formatting([part.translate(_SHOWN).strip() for part in item] for item in fields)
    usual = "moodle" if has_html else "plain"
    for number, item in items.items():
        with source.problems.at(f"{source.place}, line {number}"):
            _read_item(item, usual, found)
    return found.questions()


def _items(text: str) -> Iterator[tuple[int, str]]:
    """Each item with the number of its first line. Blank lines part them, except between braces."""
    lines: list[str] = []
    first = 1
    is_open = False
    for number, line in enumerate([*map(str.strip, text.split("\n")), "", "::"], 1):
        if lines and (line.startswith("::") or not (line or is_open)):
            yield first, "\n".join(lines)
            lines = []
            is_open = False
        if line and not line.startswith(("//", "$CATEGORY:")):
            if not lines:
                first = number
            lines.append(line)
            braces = re.findall("[{}]", re.sub(r"\\.", "", line))
            if braces:
                is_open = braces[-1] == "{"


def _read_item(item: str, usual: str, found: ExamBuilder) -> None:
    """Add an item to those found. `usual` is the text format of one that names none."""
    title = ""
    if item.startswith("::") and "::" in item[2:]:
        title, _, item = item[2:].partition("::")
    named = _FORMAT.match(item)
    form = named[1] if named else usual
    before, opened, rest = item.partition("{")
    answers, closed, after = rest.partition("}")
    if not opened:
        found.text(_text(item, form))
        return
    if not closed or "{" in rest:
        raise RereadError(r"Its braces do not pair up. Write \{ and \} for those in the text.")
    answers, _, feedback = answers.strip().partition("####")
    has_gap = bool(_text(after, form))
    stem = _text(before + BLANK + after if has_gap else before, form)
    verdict = answers.partition("#")[0].strip().upper()
    if verdict in ("T", "TRUE", "F", "FALSE"):
        options = list(TRUE_OR_FALSE)
        weights = [100.0, 0.0] if verdict.startswith("T") else [0.0, 100.0]
    elif "~" in answers and not answers.startswith("#"):
        options, weights = _choices(answers, form)
    else:
        found.leave_out()
        return
    found.ask(
        stem,
        options,
        exam.key_by_weight(weights),
        name=markup.plain(title.translate(_SHOWN)),
        multiple="~" in answers and "=" not in answers and min(weights) < 0,
        feedback=_text(feedback, form),
    )


def _choices(answers: str, form: str) -> tuple[list[str], list[float]]:
    """The options between an item's braces, and their weights in percent."""
    options = []
    weights = []
    for mark, answer in re.findall(r"([~=])([^~=]*)", answers):
        if weight := _WEIGHT.match(answer):
            weights.append(float(weight[1]))
            answer = answer[weight.end() :]
        else:
            weights.append(100.0 if mark == "=" else 0.0)
        options.append(_text(answer.partition("#")[0], form))
    return options, weights


def _text(text: str, form: str) -> str:
    if named := _FORMAT.match(text):
        form = named[1]
        text = text[named.end() :]
    return formatted(text.translate(_SHOWN), form)


def formatted(text: str, form: str) -> str:
    """The words of a text in one of Moodle's formats."""
    if form == "html":
        return markup.plain(text)
    if form == "markdown":
        return markup.plain(markup.from_markdown(text))
    return text.strip() if form.startswith("plain") else without_html(text.strip())


def write(questions: Sequence[Question], seed: int = 0, title: str = "") -> bytes:
    """The questions as GIFT, each passage as a description above its questions. GIFT has no title."""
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
    if question.multiple:
        marks = [f"~%{weight}%" for weight in weights]
    else:
        marks = ["~" if weight == "0" else "=" for weight in weights]
    lines = [f"{mark}[html]{_escaped(text)}" for mark, text in zip(marks, question.options, strict=True)]
    if feedback := exam.feedback(question):
        lines.append(f"####[html]{_escaped(feedback)}")
    answers = "".join(f"  {line}\n" for line in lines)
    return f"::{_escaped(question.id) or 'Question'}::[html]{_escaped(question.question)} {{\n{answers}}}\n"


def _escaped(text: str) -> str:
    """The text as HTML on one line, since Moodle shows HTML and a blank line would end the question."""
    # GIFT has no sure escape for these: a leading % is a weight, // a comment and [ a format.
    escaped = re.sub(r"[\\%\[]|/(?=/)", lambda found: f"&#{ord(found[0])};", markup.as_html(text))
    return re.sub(r"[~=#{}:]", r"\\\g<0>", escaped)

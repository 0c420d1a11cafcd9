"""The Story Cloze Test (Mostafazadeh et al., 2016): four sentences, two endings and no question."""

from collections.abc import Sequence

from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.json_text import Record, read_each
from reread.formats.problems import Problems
from reread.formats.tables.headers import normalise


def accepts(record: object) -> bool:
    return isinstance(record, dict) and "inputsentence1" in _fields(record)


def read(records: Sequence[Record], problems: Problems) -> list[Question]:
    return read_each(records, _questions, problems)


def _questions(record: Fields) -> list[Question]:
    fields = _fields(record)
    story = [fields.get(f"inputsentence{number}", "") for number in range(1, 5)]
    endings = [fields.get(f"sentencequiz{number}", "") for number in (1, 2)]
    if not all(story + endings):
        raise RereadError("A story needs its four sentences and two endings, and one is empty.")
    correct = index_of(fields.get("answerrightending", "").removesuffix(".0"), "12")
    name = fields.get("storyid") or fields.get("inputstoryid", "")
    return [Question(id=name, passage=" ".join(story), options=endings, correct=correct)]


def _fields(record: Fields) -> dict[str, str]:
    """The publisher's `RandomFifthSentenceQuiz1` is the hub's `sentence_quiz1`."""
    names = (normalise(str(name)).removeprefix("randomfifth") for name in record)
    return {name: str(value or "").strip() for name, value in zip(names, record.values(), strict=True)}

"""What a chat model is asked, the examples that show it how to reply, and the reading of its replies."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reread.core.question import BLANK
from reread.engines.base import Exchange, GenerationRequest
from reread.quizzes.kinds import KINDS

_MAX_DRAFT_TOKENS = 64
_MAX_DISTRACTOR_TOKENS = 56
_MAX_LINE_CHARS = 300
_SHORT_KEY_WORDS = 7

_LINE = re.compile(r"[\W\d]*(Question|Right|Wrong)[\W\d]*?:[*\s]*(.*)", re.IGNORECASE)
_OPTION_LETTER = re.compile(r"^\(?[A-Da-d][.)]\s+(?![A-Z]\.)")
_FULL_STOP = re.compile(r"""(?<!\.[A-Za-z])[.。](?=["”]?$)""")  # but not that of "U.S." or "a.m."


def _about(kind: str, lead_up: str, sentence: str) -> str:
    """Unless the request itself holds the sentence, a small model asks vaguely about the topic."""
    return KINDS[kind].request.format(lead_up=lead_up, sentence=sentence)


def _answered(text: str, question: str, key: str) -> str:
    shown = f"Text: {text} ...\n\n" if text else ""
    return f"{shown}Question: {question}\nRight: {key.rstrip('.')}."


def _wrong_lines(answers: Iterable[str]) -> str:
    return "\n".join(f"Wrong: {answer}." for answer in answers)


def _instructed(instruction: str, first: Exchange, *others: Exchange) -> tuple[Exchange, ...]:
    return (first._replace(request=f"{instruction}\n\n{first.request}"), *others)


def _draft(kind: str, lead_up: str, sentence: str, question: str, key: str, fact: str = "") -> Exchange:
    stated = f"Fact: {fact}\n" if fact else ""
    return Exchange(_about(kind, lead_up, sentence), f"{stated}Question: {question}\nRight: {key}.")


def _distractors(text: str, question: str, key: str, *wrong: str) -> Exchange:
    return Exchange(_answered(text, question, key), _wrong_lines(wrong))


_DRAFTS = _instructed(
    "Write a reading question on each text, in its language. Give the answer in a few words of your own.",
    _draft(
        "main-idea",
        "",
        "Street trees cool homes and soak up rain. A city gets back five times what it spends on them.",
        'What is the paragraph that begins "Street trees cool" mainly about?',
        "The benefits of city trees",
    ),
    _draft(
        "vocabulary",
        "",
        "Paper was dear, so margins were narrow.",
        'What does "dear" mean in "Paper was dear"?',
        "Costly",
    ),
    _draft(
        "purpose",
        "Salt was once hard to get.",
        "In the Sahara, a slab of it could buy a horse.",
        "Why does the author mention buying a horse?",
        "To show how valuable salt was",
    ),
    _draft(
        "inference",
        "Nora heard her brother's key in the door.",
        "She swept the pieces of his model ship under the rug.",
        "Which word best describes how Nora feels when her brother comes home?",
        "Guilty",
    ),
    _draft(
        "inference",
        "The first phones went on sale in 1983.",
        "Each weighed as much as a brick, and cost a teacher three months' pay.",
        "Which word best describes the first mobile phones?",
        "Impractical",
    ),
    _draft(
        "reason",
        "Young oaks grow slowly.",
        "Foresters plant them among thorn bushes, which deer will not push through.",
        "Why do foresters plant young oaks among thorns?",
        "To keep deer away",
    ),
    _draft(
        "detail",
        "Honeybees cannot fly in the cold.",
        "They get through the winter, a study has found, by crowding together and shivering.",
        "How do honeybees survive the winter?",
        "By huddling together",
        fact="Honeybees survive the winter by huddling together.",
    ),
    _draft(
        "detail",
        "Tom's aunt had sent him to the market.",
        "He spent her money on a kite instead, and crept home by the back lane.",
        "What did Tom do with his aunt's money?",
        "He bought a kite",
        fact="Tom bought a kite with his aunt's money.",
    ),
)
_DISTRACTORS = _instructed(
    "Give wrong answers that would tempt a pupil, in the question's language. Each must sound likely, "
    "be as long as the right one, and mean something else.",
    _distractors(
        "The guards spurned his offer of gold.",
        'What does "spurned" mean in "The guards spurned his offer"?',
        "Refused",
        *("Considered", "Accepted", "Reported", "Doubted", "Forgot", "Shared"),
    ),
    _distractors(
        "Traders carried salt across the desert.",
        "Why does the author mention buying a horse?",
        "To show how valuable salt was",
        "To explain how salt was carried",
        "To prove that traders were poor",
        "To suggest that camels were too slow",
        "To stress how long the journey took",
    ),
    _distractors(
        "Nora had been playing in her brother's room.",
        "Which word best describes how Nora feels when her brother comes home?",
        "Guilty",
        *("Proud", "Relieved", "Jealous", "Playful", "Bored", "Impatient"),
    ),
    _distractors(
        "Honeybees cannot fly in the cold.",
        "How do honeybees survive the winter?",
        "By huddling together",
        *("By sleeping underground", "By moving south", "By growing thicker hair", "By sealing the hive"),
    ),
)


class Reply(NamedTuple):
    """The lines of a reply. Those that it lacks are empty."""

    question: str
    key: str
    distractors: list[str]


def for_draft(kind: str, lead_up: str, sentence: str, start: str) -> GenerationRequest:
    """The request for a stem and its key. The reply begins with the words of `start`."""
    return GenerationRequest(_about(kind, lead_up, sentence), _DRAFTS, start, _MAX_DRAFT_TOKENS)


def for_distractors(text: str, question: str, key: str, earlier: Sequence[str]) -> GenerationRequest:
    """With no text, a small model writes absurd answers. It is steered away from the `earlier` ones."""
    return GenerationRequest(
        _answered(text, question, key),
        _DISTRACTORS,
        "Wrong:",
        _MAX_DISTRACTOR_TOKENS,
        avoid=" ".join([key, *earlier]),
    )


def read_reply(reply: str) -> Reply:
    """A model may put words of its own or Markdown around the lines, or go on to a second question."""
    found: dict[str, list[str]] = {"question": [], "right": [], "wrong": []}
    for line in reply.splitlines():
        match = _LINE.match(line) if len(line) <= _MAX_LINE_CHARS else None
        if not match:
            continue
        label = match[1].lower()
        if label == "question" and found["question"]:
            break
        found[label].append(" ".join(match[2].split()))
    questions = [text for text in found["question"] if re.search(f"[?？؟]|{BLANK}", text)]
    keys = _options(found["right"])
    if keys and len(keys[0].split()) > _SHORT_KEY_WORDS and reply.endswith(keys[0]):
        keys = []  # with no full stop, it was probably cut off at the limit of tokens
    return Reply(questions[0] if questions else "", keys[0] if keys else "", _options(found["wrong"]))


def _options(lines: list[str]) -> list[str]:
    """The last line was cut off at the limit of tokens if it lacks the full stop that the one before has."""
    if len(lines) > 1 and _FULL_STOP.search(lines[-2]) and not lines[-1].rstrip('"”').endswith((".", "。")):
        lines = lines[:-1]
    options = (_FULL_STOP.sub("", _OPTION_LETTER.sub("", line)).strip() for line in lines)
    return [option for option in options if any(map(str.isalnum, option))]

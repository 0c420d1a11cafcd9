"""The words around a test that are neither a passage nor a question: headings, instructions, a footer."""

import re

from reread.text.sentences import count_stops

_PART = r"(?:part|section|passage|text|reading|unit|exercise|task|set|chapter|story|week)"
_HEADING = re.compile(
    rf"{_PART}\s+(?:\d+|[IVX]+|[A-Z]|one|two|three|four|five|six)\b(?:\W*$|\s*[-–—:.(].{{0,60}}(?<![.?!])$)"
    r"|(?:(?:reading|comprehension|multiple.choice|review|true.{1,4}false|short.answer)\s*){0,3}"
    r"(?:questions?|passage|text)?\s*(?:\([^()]*\)|\d+\s*[-–]\s*\d+)?\W*$"
    r"|(?:(?:student )?name|date|class|period|score|teacher|grade)\s*:?\s*(?:_{2,}|\.{4,}|:\s*$)"
    r"|(?:(?:grand )?total(?= *(?:$|[:=\d]|marks|points|questions|score))|page \d+|good luck"
    r"|copyright [©\s]*\d+|©"
    r"|end of (?:the )?(?:test|quiz|exam|paper|part|section|questions)|(?:prepared|written|created) by"
    r"|last updated)(?!\w).{0,60}(?<!\?)$",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(
    r"(?:directions?|instructions?|time allowed|quiz title|text title)\s*[:.-]"
    r"|questions?\s+\d+\s*(?:[-–]|to|through|and)\s*\d+\b"
    r"|(?:(?:please|now|then|carefully|first),? )?(?:for (?:each|questions?)\b[^.,]{0,30}, )?"
    r"(?:read|choose|circle|select|answer|tick|pick|identify|indicate|use|write|fill in|complete|enter)"
    r"\b[^.?!]{0,90}?\b(?:answers?|questions?|passages?|text|story|article|options?|letter"
    r"|following|below|choices?|column|row)\b"
    r"|(?:each (?:question|item)|you have \d+ minutes"
    r"|this (?:test|quiz|exam|sheet|template|file|workbook))\b",
    re.IGNORECASE,
)
_LONGEST = 400  # characters in an instruction


def is_heading(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_HEADING.match(text)) and any(map(str.isalpha, text))


def is_boilerplate(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_HEADING.match(text) or _INSTRUCTION.match(text))


def is_prose(text: str, sentences: int = 1) -> bool:
    """Whether it could be a passage: it has that many sentences, or is long."""
    start = text[:2000].strip()
    has_enough = count_stops(start) >= sentences and len(start) >= 15
    return (has_enough or len(start) >= 100 * sentences) and not is_boilerplate(start)

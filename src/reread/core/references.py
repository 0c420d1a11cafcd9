"""Options that refer to other options, such as "Both A and C", "the first two" and "All of the above".

To keep an order does no harm, so a likeness is enough for that. Rewriting an option needs certainty.
"""

import re
from collections.abc import Sequence

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_COUNTS = {"two": 2, "three": 3, "four": 4, "2": 2, "3": 3, "4": 4}

_OPTION = r"(?:options?|answers?|choices?|alternatives?)"
_LEAD = rf"(?:{_OPTION}|both|neither|either|only|but|except)"
_GLUE = re.compile(
    rf"\b(?:{_LEAD}|all|none|of|the|and|n?or|not|is|are|correct|true|right|false|incorrect|wrong|above)\b"
    r"|[\s,;&.:]",
    re.IGNORECASE,
)
_LABEL = re.compile(r"(?<![\w'’])(?:\(([A-Ha-h1-8])\)|([A-Ha-h1-8])\)?)(?![\w'’])")
_CAPITALS_JOINED = re.compile(r"(?<=\b[A-H]) ?[+/] ?(?=[A-H]\b)")  # "a + b" is more likely algebra
_ORDINAL = re.compile(rf"\b(?:{'|'.join(_ORDINALS)})\b", re.IGNORECASE)
_FIRST_FEW = re.compile(rf"\b(?:the )?(first|last) ({'|'.join(_COUNTS)})\b(?: {_OPTION})?", re.IGNORECASE)
_ABOVE = re.compile(
    rf"(?<=\w) (?:of )?(?:the )?(?:{_OPTION} )?(?:(?:listed|mentioned|given) )?(?:above|foregoing|preceding)"
    rf"(?: {_OPTION})?\b",
    re.IGNORECASE,
)
_AMOUNT = re.compile(rf"(?i)\W*(?:the )?(?:all|none|both|last|one|two|three|four|{'|'.join(_ORDINALS)})\b")

_CAPITAL = r"\(?[A-H]\)?(?![\w'’])"
_SEEMS_BY_PLACE = re.compile(
    rf"(?<!\w){_CAPITAL}\s*(?:,|&|\+|/|and|n?or)\s*{_CAPITAL}"
    rf"|(?<!\w)(?i:{_LEAD})\s+{_CAPITAL}"
    rf"|^\W*(?:\w+ )?{_CAPITAL}(?: \w+){{1,3}} {_CAPITAL}|(?<![A-Za-z])[A-H][和与及或、][A-H]"
    r"|(?i:^\W*(?:\w+ )?[a-h] (?:and|or|to|through) [a-h](?: together| alone)?\W*$)"
    rf"|(?i:\b{_OPTION} [ivx]+\b|^\W*(?:the )?\d(?:st|nd|rd|th)\b.{{1,9}}\d(?:nd|rd|th)\W*$)"
    r"|(?i:\b(?:of|as) (?:the )?(?:above|below)\W*$)"
    r"|(?i:\b(?:all|none|both|neither|either|any)\b(?:\s+\w+){0,4}?"
    r"\s+(?:above|below|foregoing|preceding|previous)\b)"
    r"|(?i:\b(?:both|neither|either)\s+\(?[a-h1-9]\)?\s+(?:and|n?or)\s+\(?[a-h1-9]\b)"
    rf"|(?i:\b(?:{'|'.join(_ORDINALS)}|last|previous|preceding|next)\s+(?:\w+\s+)?{_OPTION}\b)"
    r"|(?i:^\W*(?:only )?the (?:former|latter)(?: only)?\W*$)"
    # Other languages: two letters with a short word between them, and the usual words for "above".
    r"|^\W*[A-Ha-h]\W*(?:\s\w{1,3}\s|[&、和与及或])\W*[A-Ha-h]\W*$"
    r"|(?i:\b(?:anteriores|ci-dessus|précédentes|precedenti|oben genannten)\b|вышеперечисленн|перечисленно)"
    r"|以上(?:都|皆|均|全|选项|答案)"
)
_TO_THE_REST = re.compile(
    rf"\W*(?:(?:all|none|both|neither)\s+of\s+(?:them|these|the\s+(?:other\s+)?{_OPTION})|(?:both|neither)\W*$)",
    re.IGNORECASE,
)


def refers(option: str) -> bool:
    """Whether it may be about other options."""
    return needs_order(option) or bool(_TO_THE_REST.match(option))


def needs_order(option: str) -> bool:
    """Whether it may name other options by their letters or places."""
    if _SEEMS_BY_PLACE.search(option) or _is_only(_FIRST_FEW, option):
        return True
    return bool(_labels(option)) or (_is_only(_ORDINAL, option) and len(_ORDINAL.findall(option)) > 1)


def shifted_letter(option: str, letters: str) -> str | None:
    """A letter in it that may name an option, and would name another if the `letters` were to close up."""
    if not needs_order(option):
        return None
    for letter in re.findall(r"(?<![A-Za-z])[A-Ha-h](?![A-Za-z])", option):
        place = ord(letter.upper()) - ord("A")
        if letter.upper() <= letters[-1] and letters.find(letter.upper()) != place:
            return letter
    return None


def in_words(stem: str, options: Sequence[str], letters: str, *, keeps_order: bool) -> list[str]:
    """The options, with the words of those that are referred to in place of their `letters`.

    Unless the order is kept, the same goes for places. What may be about something else is left as it is.
    """
    plain = {index: option for index, option in enumerate(options) if not refers(option)}
    rewritten = []
    for place, option in enumerate(options):
        if place not in plain:
            option = _labels_in_words(option, plain, letters, stem)
            if not keeps_order:
                option = _places_in_words(option, plain, place, len(options))
        rewritten.append(option)
    return rewritten


def _labels(option: str) -> list[str]:
    """Those of an option that has nothing else but words such as "both" and "only"."""
    if not (_is_only(_LABEL, option) and re.search(r"[a-z]{2}|[&+/]|[A-Ha-h]\)?,", option, re.IGNORECASE)):
        return []
    labels = [found[1] or found[2] for found in _LABEL.finditer(option)]
    is_led = re.search(rf"\b{_LEAD} \(?\w\b|\b\w\)? only\b", option, re.IGNORECASE)
    return labels if len(labels) > 1 or is_led else []


def _is_only(pattern: re.Pattern[str], option: str) -> bool:
    if len(option) > 200:
        return False
    rest, count = pattern.subn(" ", _CAPITALS_JOINED.sub(" ", option))
    return count > 0 and not _GLUE.sub("", rest)


def _labels_in_words(option: str, plain: dict[int, str], letters: str, stem: str) -> str:
    labels = _labels(option)
    elsewhere = "\n".join([stem, *plain.values()])
    # Labels that the question uses itself are those of statements, variables or names.
    if all(_is_used(label, elsewhere) for label in labels):
        return option
    if any(map(str.isdigit, labels)) and (re.search(r"\d", elsewhere) or not re.match(_LEAD, option, re.I)):
        return option
    places = {label: int(label) - 1 if label.isdigit() else letters.find(label.upper()) for label in labels}
    if not plain.keys() >= set(places.values()):
        return option
    return _LABEL.sub(lambda found: _quoted(plain[places[found[1] or found[2]]]), option)


def _is_used(label: str, text: str) -> bool:
    """Whether a letter stands alone in a text, and is not just the word "a"."""
    if label == "a":
        return bool(re.search(r"(?<![^\W\d])a\b(?! \w)|\ba (?:and|or|is)\b", text))
    if label == "A":
        return bool(re.search(r"\w A\b|\bA\b(?! [a-z])|\bA (?:and|or|is)\b", text))
    return bool(re.search(rf"(?<![^\W\d]){label}\b", text))


def _places_in_words(option: str, plain: dict[int, str], place: int, count: int) -> str:
    above = {index: _quoted(text) for index, text in plain.items() if index < place}
    if _is_only(_ABOVE, option) and above:
        words = "the other options" if len(above) == count - 1 else f"these: {'; '.join(above.values())}"
        return _ABOVE.sub(lambda _: f" of {words}", option)
    if any(_AMOUNT.match(text) for text in plain.values()):  # then all of them count something else
        return option
    if _is_only(_FIRST_FEW, option) and (few := _FIRST_FEW.search(option)):
        size = _COUNTS[few[2].lower()]
        wanted = range(size) if few[1].lower() == "first" else range(place - size, place)
        if above.keys() >= set(wanted):
            *others, last = (above[index] for index in wanted)
            return f"{option[: few.start()]}{', '.join(others)} and {last}{option[few.end() :]}"
    if _is_only(_ORDINAL, option):
        by_ordinal = {_ORDINALS[index]: text for index, text in above.items() if index < len(_ORDINALS)}
        if by_ordinal.keys() >= set(_ORDINAL.findall(option.lower())):
            bare = re.sub(rf"\bthe | {_OPTION}\b", "", option, flags=re.IGNORECASE)
            return _ORDINAL.sub(lambda found: by_ordinal[found[0].lower()], bare)
    return option


def _quoted(option: str) -> str:
    """In quotes, if it would not be clear where it ends."""
    words = option.strip().removesuffix(".")
    return f'"{words}"' if len(words.split()) > 3 or re.search(r"[,;]| (?:and|n?or) ", words) else words

"""Wrong options for a key that is a number. A small writer only adds noughts to it."""

import random
import re
from collections.abc import Iterator, Sequence

from reread.quizzes.drafts import DISTRACTOR_COUNT

_RECENT_YEAR = 2020  # a wrong option is no later, unless the key is too
_YEAR = re.compile(r"1\d{3}|20\d\d")
_QUANTITY = re.compile(r"(\D{0,20}?)(?<![\w-])([1-9](?:\d|,(?=\d{3}))*(?:\.\d+)?)((?:[ %]\D{0,20})?)")


def other_quantities(key: str, rng: random.Random) -> list[str]:
    """For a key such as "about 17 nights", the same words with other numbers. For any other key, none."""
    quantity = _QUANTITY.fullmatch(key)
    if not quantity or quantity[2] == "1":  # "1 year" would give "2 year"
        return []
    before, number, after = quantity.groups()
    line = number_line(number, after, rng, is_year=bool(_YEAR.fullmatch(number)) and not after)
    runs = list(runs_around(number, line))
    return [before + other + after for other in rng.choice(runs)] if runs else []


def runs_around(key: str, series: Sequence[str]) -> Iterator[list[str]]:
    """Each run of the key's neighbours. It may be anywhere among them, so the middle is no safe guess."""
    place = series.index(key)
    for first in range(max(0, place - DISTRACTOR_COUNT), min(place + 1, len(series) - DISTRACTOR_COUNT)):
        yield [text for text in series[first : first + DISTRACTOR_COUNT + 1] if text != key]


def number_line(key: str, after: str, rng: random.Random, *, is_year: bool) -> list[str]:
    """The key among numbers that are written as it is, and are as round. `after` is the text that follows."""
    # The arithmetic is in whole numbers of the key's last decimal place.
    digits = key.replace(",", "").replace(".", "")
    decimals = len(key.partition(".")[2])
    value = int(digits)
    roundness = 10 ** (len(digits) - len(digits.rstrip("0")))
    step = roundness * max(1, value // roundness // 6)
    largest = 10 * value
    if is_year:
        step = rng.randint(2, 7)
        largest = _RECENT_YEAR if value <= _RECENT_YEAR else largest
    elif after.lstrip().startswith(("%", "percent", "per cent")):
        largest = max(value, 100 * 10**decimals)
    style = f",.{decimals}f" if "," in key else f".{decimals}f"
    numbers = [value + step * steps for steps in range(-DISTRACTOR_COUNT, DISTRACTOR_COUNT + 1)]
    in_range = [number for number in numbers if 1 < number <= largest]
    return [key if number == value else format(number / 10**decimals, style) for number in in_range]

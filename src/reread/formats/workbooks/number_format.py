"""A number or a time as Excel shows it under a format such as `#,##0.00`, `0%`, `# ?/?` or `h:mm`.

The formats are those of ECMA-376, part 1, section 18.8.31, without dates. Padding is left out.
"""

import datetime
import operator
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|e[+-]|h+|m+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
_TIME_PART = re.compile(r"\[?(h+|m+|s+)\]?", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400  # seconds
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)  # enough digits for any float

Tokens = Sequence[str]


def formatted(value: float | datetime.time | datetime.timedelta, number_format: str) -> str:
    """It raises a ValueError for a format that it cannot follow."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds() / _DAY
    number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits, so it rounds 1.005 up
    if not number.is_finite():
        raise ValueError(f"{value} is not a number")
    tokens, shows_sign = _section(_TOKEN.findall(number_format), number)
    if any(token.lower() in ("d", "y") for token in tokens):
        raise ValueError(f"{number_format} is a date's format")
    if any(map(_TIME_PART.fullmatch, tokens)):
        text = _time(abs(number), tokens)
    elif "/" in tokens and any(token in _DIGITS for token in tokens[: tokens.index("/")]):
        text = _fraction(abs(number), tokens)
    else:
        text = _decimal(abs(number), tokens)
    text = " ".join(text.split())
    return f"-{text}" if shows_sign and re.search("[1-9]", text.partition("/")[0]) else text


def _section(tokens: Tokens, number: Decimal) -> tuple[Tokens, bool]:
    """The part of a format that is for this number, and whether a minus has to go before it."""
    sections: list[list[str]] = [[]]
    for token in tokens:
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections = [section for section in sections[:3] if "@" not in section] or [["General"]]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if condition is None or _COMPARISONS[condition[1]](float(number), float(condition[2])):
                return section, number < 0
        raise ValueError("no section is for this number")
    if number < 0 and len(sections) > 1:
        return sections[1], False
    if number == 0 and len(sections) > 2:
        return sections[2], False
    return sections[0], number < 0


def _decimal(number: Decimal, tokens: Tokens) -> str:
    mantissa, e, exponent_tokens = _partition(tokens, ("E+", "E-", "e+", "e-"))
    whole_tokens, point, decimal_tokens = _partition(mantissa, (".",))
    places = _count_digits(decimal_tokens)
    skeleton = "".join(token if len(token) == 1 else " " for token in mantissa)
    scaling_commas = re.search(r"[0#?](,*)[^0#?]*$", skeleton)
    number *= 100 ** tokens.count("%")
    number /= 1000 ** len(scaling_commas[1] if scaling_commas else "")
    exponent = 0
    if e and number:
        step = max(1, _count_digits(whole_tokens))
        exponent = number.adjusted() // step * step
        if _rounded(number.scaleb(-exponent), places) >= 10**step:
            exponent += step
    if not _count_digits(mantissa):
        return "".join(
            f"{float(number):.10g}" if token.lower() == "general" else _literal(token) for token in tokens
        )
    whole, _, decimals = f"{_rounded(number.scaleb(-exponent), places):f}".partition(".")
    is_grouped = bool(re.search("[0#?],+[0#?]", skeleton))
    text = (
        _integer(int(whole), whole_tokens, is_grouped=is_grouped)
        + point
        + _decimals(decimals, decimal_tokens)
    )
    if e:
        sign = "-" if exponent < 0 else e[1].replace("-", "")
        text += e[0] + sign + _integer(abs(exponent), exponent_tokens)
    return text


def _integer(number: int, tokens: Tokens, *, is_grouped: bool = False) -> str:
    """Its digits fill the placeholders from the right, and the first takes all that are left."""
    placeholders = [index for index, token in enumerate(tokens) if token in _DIGITS]
    zeros = "".join(tokens[index] for index in placeholders).lstrip("#?")
    digits = str(number or "").zfill(len(zeros))
    pieces = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    if not placeholders:
        return "".join(pieces) + digits
    if is_grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    else:
        for index in reversed(placeholders[1:]):
            pieces[index] = digits[-1:]
            digits = digits[:-1]
    pieces[placeholders[0]] = digits
    return "".join(pieces)


def _decimals(digits: str, tokens: Tokens) -> str:
    """Trailing zeros show only where the placeholder is a 0."""
    significant = iter(digits.rstrip("0"))
    pieces = []
    for token in tokens:
        if token in _DIGITS:
            pieces.append(next(significant, "0" if token == "0" else ""))
        elif token != ",":
            pieces.append(_literal(token))
    return "".join(pieces)


def _fraction(number: Decimal, tokens: Tokens) -> str:
    digits = [index for index, token in enumerate(tokens) if token in _DIGITS or token.isdigit()]
    before = "".join(map(_literal, tokens[: digits[0]]))
    after = "".join(map(_literal, tokens[digits[-1] + 1 :]))
    skeleton = "".join(token if len(token) == 1 else " " for token in tokens)
    found = re.search(r"([0#?] +)?[0#?]+ */ *(?:([1-9]\d*)|([0#?]+))", skeleton)
    if not found:
        raise ValueError("a fraction has no denominator")
    has_whole_part, fixed, free = found.groups()
    denominator = int(fixed) if fixed else Fraction(number).limit_denominator(10 ** len(free) - 1).denominator
    numerator = int(_rounded(number * denominator, 0))
    whole, rest = divmod(numerator, denominator)
    if not has_whole_part:
        text = f"{numerator}/{denominator}"
    elif rest:
        text = f"{whole or ''} {rest}/{denominator}".strip()
    else:
        text = str(whole)
    return before + text + after


def _time(days: Decimal, tokens: Tokens) -> str:
    before_point, point, after_point = _partition(tokens, (".",))
    places = _count_digits(after_point)
    seconds, _, decimals = f"{_rounded(days * _DAY, places):f}".partition(".")
    has_half_days = any(token.lower() == "am/pm" for token in tokens)
    pieces = []
    for token in (*before_point, point, *after_point):
        if part := _TIME_PART.fullmatch(token):
            unit = part[1][0].lower()
            count = int(seconds) // _SECONDS[unit]
            if not token.startswith("["):  # brackets ask for all of the time that has passed
                count %= 24 if unit == "h" else 60
            if unit == "h" and has_half_days:
                count = count % 12 or 12
            pieces.append(str(count).zfill(min(2, len(part[1]))))
        elif token.lower() == "am/pm":
            pieces.append("AM" if int(seconds) % _DAY < _DAY // 2 else "PM")
        elif token == "0":
            pieces.append(decimals[:1])
            decimals = decimals[1:]
        else:
            pieces.append(_literal(token))
    return "".join(pieces)


def _literal(token: str) -> str:
    if token.startswith('"'):
        return token.strip('"')
    if token.startswith("[$"):  # a currency, and after a hyphen its locale
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "*")):  # a colour, a condition or a filler
        return ""
    return " " if token.startswith("_") else token.removeprefix("\\")


def _partition(tokens: Tokens, separators: Tokens) -> tuple[Tokens, str, Tokens]:
    for index, token in enumerate(tokens):
        if token in separators:
            return tokens[:index], token, tokens[index + 1 :]
    return tokens, "", []


def _count_digits(tokens: Tokens) -> int:
    return sum(token in _DIGITS for token in tokens)


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=_EXACT)

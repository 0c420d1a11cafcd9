"""Plain spellings of symbols, for tokenizers that cannot see them."""

import unicodedata

_SPELLINGS = {
    "<": "less than",
    "≤": "less than or equal to",
    "≥": "greater than or equal to",
    "≠": "not equal to",
    "≈": "approximately",
    "~": "about",
    "×": "times",
    "·": "times",
    "÷": "divided by",
    "±": "plus or minus",
    "−": "minus",
    "^": "to the power of",
    "√": "square root of",
    "∞": "infinity",
    "°": "degrees",
    "→": "gives",
    "∠": "angle",
    "¢": "cents",
    "¥": "yen",
    "\\": "backslash",
}
_LOOKALIKES = {"{": "(", "}": ")", "`": "'", "⁄": "/", "‘": "'", "’": "'", "“": '"', "”": '"', "ø": "o"}


def spell(character: str) -> str:
    """The character in ASCII, or as it is where there is no way to write it."""
    if character in _SPELLINGS:
        return f" {_SPELLINGS[character]} "
    name = unicodedata.name(character, "")
    parts = [part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part)]
    plain = "".join(_LOOKALIKES.get(part, part) for part in parts)
    if name.startswith("VULGAR FRACTION"):
        return f" {plain}"  # or 3½ would become 31/2
    if name.startswith("GREEK") or character == "µ":
        return f" {unicodedata.name(plain[0], name).split()[-1].lower()} "
    return plain if plain.isascii() else character

"""Which columns of a table hold an example's texts and its label."""

from collections.abc import Mapping, Sequence

from reread.core.errors import Remedy, RereadError, unknown
from reread.formats.tables.headers import normalise, position

_ROLES = ("text", "second", "label", "id", "group")
# In order of preference.
_PAIRS = [
    pair.split("/")
    for pair in """
    text/second premise/hypothesis sentence1/sentence2 text1/text2 texta/textb sentencea/sentenceb
    question1/question2 #1string/#2string sentence/question text/hypothesis text/textpair first/second a/b
    """.split()
]
_SINGLES = {
    "text": "text sentence review comment message tweet document content body utterance input",
    "label": "goldlabel label labels class category sentiment isduplicate quality score similarity "
    "relation target intent topic rating",
    "id": "id pairid index idx",
    "group": "group",
}
_KNOWN = {name for pair in _PAIRS for name in pair} | set(" ".join(_SINGLES.values()).split())


def likeness(cells: Sequence[str], mapping: Mapping[str, object] | None) -> int:
    """How much a row looks like a header."""
    mapped = {normalise(_one(role, name)) for role, name in (mapping or {}).items()}
    return len({normalise(cell) for cell in cells[:200]} & (_KNOWN | mapped))


def find(names: Sequence[str], mapping: Mapping[str, object] | None, *, pairs: bool) -> dict[str, int]:
    """The column of each role that has one."""
    plain = [normalise(name) for name in names]
    roles = {}
    for role, wanted in (mapping or {}).items():
        if role not in _ROLES or (role == "second" and not pairs):
            raise unknown("column role", role, [name for name in _ROLES if pairs or name != "second"])
        roles[role] = position(_one(role, wanted), names)
    free = {name: plain.index(name) for name in plain if plain.index(name) not in roles.values()}
    pair = next((pair for pair in _PAIRS if free.keys() >= set(pair)), None)
    if pair and pairs:
        roles = {"text": free[pair[0]], "second": free[pair[1]]} | roles
    elif pair and "text" not in roles:
        first, second = (names[free[name]] for name in pair)
        raise RereadError(
            f"The columns {first!r} and {second!r} are a pair of texts.",
            Remedy(
                "Set {task} to entailment or similarity, or choose one with {columns}.",
                columns={"text": first},
            ),
        )
    for role, known in _SINGLES.items():
        found = [free[name] for name in known.split() if name in free]
        if found:
            roles.setdefault(role, found[0])
    return roles


def _one(role: str, names: object) -> str:
    if isinstance(names, list | tuple) and len(names) != 1:
        raise RereadError(f"The {role} takes one column, not {len(names)}.")
    return str(names[0] if isinstance(names, list | tuple) else names)

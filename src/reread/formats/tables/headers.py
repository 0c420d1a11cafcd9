"""Which row is the header, and what each of its columns holds."""

import re
import string
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from reread.core.errors import RereadError, excerpt, unknown
from reread.formats.problems import Unclear, column

SEARCHED_ROWS = 30  # a header may stand under a title and notes

# For each role, its sure names, and then the names that count only where no sure one is there.
_NAMES = {
    "id": (
        "id qid questionid itemid",
        "no nr num number # q# question# item# qno questionno questionnumber item rereadid",
    ),
    "passage": (
        "passage context article passagetext readingpassage",
        "text story document reading readingtext paragraph stimulus support",
    ),
    "passage_id": (
        "passageid contextid articleid storyid textid",
        "pid passageno passagenumber passage# text# story#",
    ),
    "question": ("question stem questionstem questiontext", "prompt query q questions"),
    "options": ("options choices answeroptions answerchoices alternatives", "endings answers"),
    "answer": (
        "answer key correct answerkey correctanswer correctanswers correctoption correctchoice rightanswer",
        "label solution gold ans answers answerindex answeridx correctindex correctletter correctresponse",
    ),
    "distractors": ("distractors incorrectanswers wronganswers", ""),
    "multiple": ("multiple selectall multiselect", ""),
    "group": ("group", ""),
    "kind": ("", "questiontype itemtype type"),
}
ROLES = tuple(_NAMES)
_KNOWN = {name for role in ROLES if role != "kind" for name in " ".join(_NAMES[role]).split()}
_OPTION = re.compile(
    r"(?:(?:answer)?(?:option|choice)|answer|opt|op|alternative|ending|response)?#?([a-z]|\d{1,2})(?:text)?"
)
_DISTRACTOR = re.compile(r"(?:distract[oe]r|incorrect|wrong|foil)(?:answer|option|choice)?#?(?:[a-z]|\d*)")
_NOTE = re.compile(r"(?<=[\w)])(?:\s*\([^()]{2,}\)\W*|\s+[-–—]\s+\S+\s.*)$", re.DOTALL)


@dataclass(frozen=True)
class Columns:
    names: Sequence[str]
    roles: Mapping[str, int]
    options: Sequence[int]  # where each option has a column
    distractors: Sequence[int]  # where the answer's column holds an option, and these the others

    @property
    def has_options(self) -> bool:
        return bool(len(self.options) > 1 or self.distractors or "options" in self.roles)

    @property
    def listed(self) -> int | None:
        """The column that holds lists: of all the options, or of the distractors."""
        if len(self.distractors) == 1 and normalise(self.names[self.distractors[0]]).endswith("s"):
            return self.distractors[0]
        return self.roles.get("options")

    @property
    def used(self) -> set[int]:
        return {*self.roles.values(), *self.options, *self.distractors}

    @property
    def unused(self) -> list[int]:
        """The user's own, and not those that an answer added."""
        return [
            i for i, name in enumerate(self.names) if i not in self.used and not name.startswith("reread_")
        ]


def normalise(name: str) -> str:
    """Without case, spacing, punctuation, or a note as in "Answer (A-D)" and "Question - max 120 letters"."""
    return re.sub(
        r"[^\w#]|_", "", _NOTE.sub("", _NOTE.sub("", unicodedata.normalize("NFKC", name[:200]).casefold()))
    )


def has_role(name: str) -> bool:
    plain = normalise(name)
    return plain in _KNOWN or bool(_DISTRACTOR.fullmatch(plain))


def role_of(name: str) -> str | None:
    return next((role for role, names in _NAMES.items() if normalise(name) in " ".join(names).split()), None)


def likeness(cells: Sequence[str], mapping: Mapping[str, Any] | None) -> int:
    """How much a row looks like a header: how many names it has that mean something."""
    mapped = {normalise(name) for names in (mapping or {}).values() for name in _listed(names)}
    plain = set(map(normalise, cells[:200]))
    named = sum(has_role(name) or name in mapped for name in plain)
    return 2 * named + min(2, len(_option_columns(cells[:200], strict=False)))


def find_columns(
    names: Sequence[str], mapping: Mapping[str, Any] | None, empty: Collection[int] = ()
) -> Columns:
    """A role that is mapped to "" has no column. An `empty` column gives way to another for its role."""
    plain = [normalise(name) for name in names]
    none = {role for role, wanted in (mapping or {}).items() if _listed(wanted) == [""] and role in ROLES}
    mapped = {
        role: _look_up(role, _listed(own), names) for role, own in (mapping or {}).items() if role not in none
    }
    taken = {index for indices in mapped.values() for index in indices}
    free = ["" if index in taken else name for index, name in enumerate(plain)]
    options = mapped.pop("options") if len(mapped.get("options", ())) > 1 else []
    options = options or ([] if "options" in mapped else _option_columns(free, strict=True))
    distractors = mapped.pop("distractors", None) or [
        index
        for index, name in enumerate(free)
        if _DISTRACTOR.fullmatch(name) or name in _NAMES["distractors"][0].split()
    ]
    if options:
        distractors = []
    roles = {role: indices[0] for role, indices in mapped.items()}
    skipped = none | ({"distractors", "options"} if options or distractors else {"distractors"})
    for may_be_empty, strength in product((False, True), (0, 1)):
        for role in (role for role in ROLES if role not in roles and role not in skipped):
            wanted = _NAMES[role][strength].split()
            found = [
                i for i, name in enumerate(free) if name in wanted and i not in (*roles.values(), *options)
            ]
            found = [index for index in found if may_be_empty or index not in empty or role != "answer"]
            if len(found) > 1 and role in ("passage", "question", "options", "answer"):
                first, second = (names[index] for index in found[:2])
                cause = f"Columns {first!r} and {second!r} could both be the {role}."
                raise Unclear(cause, column(role, first), column(role, second))
            roles |= {role: found[0]} if found else {}
    return Columns(names, roles, options, distractors)


def _option_columns(names: Sequence[str], *, strict: bool) -> list[int]:
    """The longest run of columns such as A, B, C or `option 1`, `option 2`, in the order of their labels."""
    families: dict[str, list[tuple[int, int]]] = {}
    for index, name in enumerate(map(normalise, names)):
        if (match := _OPTION.fullmatch(name)) and not has_role(name):
            label = match[1]
            place = int(label) if label.isdigit() else string.ascii_lowercase.index(label) + 1
            families.setdefault(name[: match.start(1)] + str(label.isdigit()), []).append((place, index))
        elif name == "q":  # the seventeenth option, or the question
            families.setdefault("False", []).append((17, index))
    best = max(map(sorted, families.values()), key=len) if families else []
    if len(best) < 2 or best[0][0] > 1:
        return []
    run = [index for offset, (place, index) in enumerate(best) if place == best[0][0] + offset]
    # A lone letter far down the alphabet is some other column, but one just past a gap is a lost option.
    if strict and len(run) < len(best) and best[len(run)][0] <= best[0][0] + len(run) + 1:
        raise Unclear(
            f"The option columns skip or repeat a label at {excerpt(names[best[len(run)][1]])}. "
            "Rename them, or name each one.",
            column("options"),
        )
    return run


def _look_up(role: str, wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    if role not in ROLES:
        raise unknown("column role", role, ROLES)
    if len(wanted) != 1 and role not in ("options", "distractors"):
        raise RereadError(f"The {role} takes one column, not {len(wanted)}.")
    return [position(name, names) for name in wanted]


def position(name: str, names: Sequence[str]) -> int:
    """The column that the user means: the one written just so, or else the first that is like it."""
    plain = [normalise(other) for other in names]
    if normalise(name) not in plain:
        raise unknown("column", name, [other for other in names if other])
    return names.index(name) if name in names else plain.index(normalise(name))


def _listed(names: Any) -> list[str]:
    return [str(name) for name in names] if isinstance(names, list | tuple) else [str(names)]

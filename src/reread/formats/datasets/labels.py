"""Keys as the published data sets write them: one label out of a known list."""

from collections.abc import Sequence

from reread.core.errors import RereadError, excerpt


def index_of(key: object, labels: Sequence[object]) -> list[int] | None:
    """The key as `Question.correct` takes it. A blank one is no key, and nor is -1."""
    if key in (None, "", -1, "-1"):
        return None
    if key not in list(labels):
        raise RereadError(
            f"The key is {excerpt(key)}, and should be one of {', '.join(map(excerpt, labels))}."
        )
    return [list(labels).index(key)]

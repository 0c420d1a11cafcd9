"""A reader that keeps its engine's replies on disk, so that --resume tunes thresholds without a rerun."""

import pickle
import sqlite3
from collections.abc import Sequence

import records

import reread
from reread.core.files import fingerprint
from reread.core.settings import DEFAULT_READER
from reread.engines.base import Reply
from reread.prompts.base import Prompt

_asked: set[str] = set()  # by this process


def load(model: str = DEFAULT_READER, **options: object) -> reread.Reader:
    """It gains `tokens`, a list to which the size of each prompt is added."""
    reader = reread.load(model, **options)
    engine = reader.scorer.members[0].engine
    ask, watched, reader.tokens = engine.ask, list(getattr(engine, "heads", ())), []
    records.MODELS.mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(records.MODELS / "replies.sqlite", timeout=60, isolation_level=None)
    store.execute("CREATE TABLE IF NOT EXISTS replies (name TEXT PRIMARY KEY, reply BLOB)")

    def recall(name: str) -> Reply | None:
        row = store.execute("SELECT reply FROM replies WHERE name = ?", [name]).fetchone()
        return row and pickle.loads(row[0])

    def is_known(name: str) -> bool:
        return (records.options.resume or name in _asked) and recall(name) is not None

    def remembering(prompts: Sequence[Prompt]) -> list[Reply]:
        reader.tokens += [prompt.size for prompt in prompts]
        names = [fingerprint(engine.name, engine.precision, watched, _words(prompt)) for prompt in prompts]
        new = {name: prompt for name, prompt in zip(names, prompts, strict=True) if not is_known(name)}
        _asked.update(new)
        for name, reply in zip(new, ask(list(new.values())), strict=True):
            store.execute("REPLACE INTO replies VALUES (?, ?)", [name, pickle.dumps(reply)])
        return list(map(recall, names))

    engine.ask = remembering
    return reader


def _words(prompt: Prompt) -> list[str]:
    return [*prompt.opening, *(sentence.text for sentence in prompt.excerpt.sentences), *prompt.closing]

"""Which module measures which rows. A module is imported only when one of its rows may be wanted."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from importlib import import_module

Measurement = Callable[[int], None]  # it takes the number of threads

# The first part of a row's name, and the modules whose ROWS have such rows.
GROUPS = {
    "large": ["accuracy.default_reader"],
    "base": ["accuracy.default_reader"],
    "prompts": ["accuracy.prompts"],
    "window": ["accuracy.window"],
    "skim": ["accuracy.skim"],
    "tuning": ["accuracy.tuning"],
    "shared-layers": ["accuracy.shared_layers"],
    "retrieval": ["accuracy.retrieval"],
    "long-texts": ["accuracy.long_texts"],
    "gpt": ["accuracy.gpt"],
    "ablations": ["strategies.ablations"],
    "forms": ["strategies.forms"],
    "dropout": ["strategies.dropout"],
    "transfer": ["strategies.transfer"],
    "untrained": ["strategies.untrained"],
    "practice-count": ["strategies.practice_count"],
    "full-size": ["strategies.full_size"],
    "speed": ["speed.peers", "speed.startup"],
    "scale": ["speed.scale"],
    "files": ["speed.files"],
    "served": ["speed.served"],
    "server": ["speed.server_load"],
    "evidence": ["tools.evidence", "tools.heads"],
    "abstaining": ["tools.abstaining"],
    "audit": ["tools.keys", "tools.audit", "tools.responses"],
    "quizzes": ["tools.quizzes"],
}


def matching(pattern: str) -> dict[str, Measurement]:
    """The rows whose names fit the pattern, or lie under it as `audit/test` does under `audit`."""
    groups = [group for group in GROUPS if fnmatchcase(group, pattern.partition("/")[0])]
    return {
        row: measure
        for group in groups
        for module in GROUPS[group]
        for row, measure in import_module(f"benchmarks.{module}").ROWS.items()
        if fnmatchcase(row, pattern) or fnmatchcase(row, f"{pattern}/*")
    }

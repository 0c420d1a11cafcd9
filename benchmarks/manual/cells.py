"""A record's figures, as the tables and plots show them."""

from benchmarks.common import records


def result(name: str) -> dict:
    return records.load(name)["result"]


def minutes(name: str) -> str:
    return f"{records.load(name)['processor seconds'] / 60:.0f}"

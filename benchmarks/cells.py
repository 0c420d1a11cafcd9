"""A record's figures, as the tables and plots show them."""

import records

from reread.metrics.statistics import p_value


def result(name: str) -> dict:
    return records.load(name)["result"]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def accuracy(scores: dict) -> str:
    return "{} ({} to {})".format(*map(percent, (scores["accuracy"], *scores["interval"])))


def gain(name: str) -> str:
    paired = result(name)
    points = (f"{100 * share:+.1f}" for share in (paired["difference"], *paired["interval"]))
    return "{} ({} to {}), {}".format(*points, p_value(paired["p"]))


def minutes(*names: str) -> str:
    return f"{sum(records.load(name)['processor seconds'] for name in names) / 60:.0f}"


def training_minutes(*readers: str) -> str:
    """With the precision, since bf16 is much faster."""
    if not (runs := [f"{reader}/train" for reader in readers if records.exists(f"{reader}/train")]):
        return ""
    precisions = {"bf16" if "bf16" in result(run)["hardware"] else "fp32" for run in runs}
    return f"{minutes(*runs)} in {' and '.join(sorted(precisions))}"

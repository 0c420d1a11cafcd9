"""A record's figures, as the tables and plots show them."""

from benchmarks.common import records


def result(name: str) -> dict:
    return records.load(name)["result"]


def minutes(*names: str) -> str:
    return f"{sum(records.load(name)['processor seconds'] for name in names) / 60:.0f}"


def training_minutes(*readers: str) -> str:
    """The processor time of their training, with its precision, since bf16 is much faster."""
    runs = [f"{reader}/train" for reader in readers if records.exists(f"{reader}/train")]
    if not runs:
        return ""
    precisions = {"bf16" if "bf16" in result(run)["hardware"] else "fp32" for run in runs}
    return f"{minutes(*runs)} in {' and '.join(sorted(precisions))}"

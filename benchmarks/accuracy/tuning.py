"""What `train` with its defaults adds to the default reader, on a set that Flan-T5 was not tuned on.

Possible Stories (Ashida and Sugawara, 2022) asks which of four endings of a story fits a question. Its small
dev file stands for a user's bank, of which `train` holds out a part for its own choices.
"""

from benchmarks.common import readers

BANK = "$D/possible-stories/dev.jsonl"
TEST = "$D/possible-stories/test.jsonl"


def train(threads: int) -> None:
    readers.train("tuning/trained", BANK, threads, {})


def score(threads: int) -> None:
    readers.provide("tuning/trained", BANK, threads)
    readers.evaluate("tuning/trained", "test", TEST, f"--model {readers.folder('tuning/trained')}", threads)
    readers.evaluate("tuning/untrained", "test", TEST, "", threads)
    readers.compare("tuning/paired", "test", TEST, "tuning/trained", "tuning/untrained")


ROWS = {"tuning/train": train, "tuning/test": score}

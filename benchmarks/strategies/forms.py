"""The forms of the strategies, and other settings, on the smallest backbone of two families.

These runs are for choosing defaults, so they are scored on dev data only.
"""

from functools import partial

from benchmarks.common import inputs, readers

_MINILM = f"--backbone {inputs.MINILM} --focus 64 --epochs 1 --rate 1e-4"
_MUTUAL = f"{_MINILM} --highlight mutual"
# A flag that is given twice takes its last value.
ENCODER = {
    "none": f"{_MINILM} --strategies none",
    **{form: f"{_MINILM} --strategies hl --highlight {form}" for form in ("separate", "mutual")},
    "mutual-sa": f"{_MUTUAL} --strategies sa,hl --n-q 2",
    "mutual-sa-edits": f"{_MUTUAL} --strategies sa,hl --n-q 2 --distractors edits",
    "mutual-sa-one-blank": f"{_MUTUAL} --strategies sa,hl --n-q 3 --n-s 1 --n-c 1",
    "mutual-two-epochs": f"{_MUTUAL} --strategies hl --epochs 2",
    "mutual-lower-rate": f"{_MUTUAL} --strategies hl --rate 6.25e-5",
}
_FLAN = "--backbone google/flan-t5-small --lora 16 --rate 3e-4 --epochs 1 --no-fall-back"
ENCODER_DECODER = {
    "t5-none": f"{_FLAN} --strategies none",
    "t5-hl": f"{_FLAN} --strategies hl --highlight separate",
}
FLAGS = ENCODER | ENCODER_DECODER


def trained(name: str, threads: int) -> None:
    readers.train(
        f"forms/{name}", f"{inputs.MC500_TRAINING} {FLAGS[name]}", threads, {"dev": inputs.WIDE_DEV}
    )


def untrained(threads: int) -> None:
    readers.evaluate(
        "forms/t5-untrained", "dev", inputs.WIDE_DEV, "--model google/flan-t5-small --exact", threads
    )


ROWS = {f"forms/{name}": partial(trained, name) for name in FLAGS} | {"forms/t5-untrained": untrained}

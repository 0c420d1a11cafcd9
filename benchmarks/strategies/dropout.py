"""Why a member that reads backwards is slow to leave chance: half an epoch, with and without dropout."""

from functools import partial

from benchmarks.common import inputs, readers

_BACKWARD = (
    f"{inputs.MC500_TRAINING} --paper --backbone {inputs.DISTILGPT2} --strategies none --order 'o$qd' "
    "--focus 32 --epochs 0.5 --lm-weight 0 --evaluations 1"
)
FLAGS = {"with": "", "without": "--dropout 0"}
SEEDS = (1, 2, 3)


def trained(arm: str, threads: int) -> None:
    for seed in SEEDS:
        arguments = f"{_BACKWARD} {FLAGS[arm]} --seed {seed}"
        readers.train(f"dropout/{arm}-{seed}", arguments, threads, {"dev": inputs.WIDE_DEV})


ROWS = {f"dropout/{arm}": partial(trained, arm) for arm in FLAGS}

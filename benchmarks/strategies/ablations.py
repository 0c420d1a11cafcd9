"""Table 2's ablation on MC500, under several seeds.

Each takes hours. With --store or --resume, each member's scores go to results/ as it ends, and --resume
goes on from those.
"""

from functools import partial

import reread
from benchmarks.common import commands, inputs, records

# The last weights are kept, so dev data only shows that a member has learnt.
_MC500 = {"dev": inputs.MC500_DEV, "dev_limit": 24, "evaluations": 1, "test": inputs.MC500_TEST}
STUDIES = {
    "gpt": {"paper": True, "focus": 64, "epochs": 1, "lm_weight": 0, "strategies": "hl,bf", "seeds": 3},
    "minilm": {"backbone": inputs.MINILM, "sample": 100, "n_q": 5, "distractors": "edits", "seeds": 5},
}


def study(name: str, threads: int) -> None:
    run = records.run
    out = (records.RECORDS if run.store or run.resume else records.MODELS) / "ablations" / name
    settings = _MC500 | STUDIES[name]
    paths = {part: commands.expand(settings[part]) for part in ("dev", "test")}
    rows = reread.ablate(
        commands.expand(inputs.MC500_TRAIN),
        out,
        resume=run.resume,
        overwrite=not run.resume,
        threads=threads,
        **settings | paths,
    )
    header, _, *lines = (out / "table.md").read_text().splitlines()
    table = [[cell.strip() for cell in line.strip("|").split("|")] for line in (header, *lines)]
    records.store_table(f"ablations/{name}", table, settings=settings, rows=rows)


ROWS = {f"ablations/{name}": partial(study, name) for name in STUDIES}

"""reread as a contender in answering. It stands apart, so that its process imports no more than it needs."""

import json
from collections.abc import Sequence

import reread
from benchmarks.common.tokens import watch_prompt_sizes
from benchmarks.speed.contest import Run, Work
from reread.core.hub import locate


def reread_answering(model: str, **options: bool) -> Run:
    reader = reread.load(model, device="cpu", **options)
    config = json.loads((locate(model).folder / "config.json").read_bytes())
    # The encoder's seven matrices a layer. One step of the decoder needs no keys or values.
    per_token = 2 * config["num_layers"] * config["d_model"] * (4 * config["d_model"] + 3 * config["d_ff"])
    engine = getattr(reader.scorer, "whole", reader.scorer).members[0].engine
    sizes = watch_prompt_sizes(engine)

    def run(questions: Sequence[reread.Question]) -> Work:
        sizes.clear()
        choices = [answer.chosen[0] for answer in reader.answer_all(questions)]
        return Work(per_token * sum(sizes), choices, engine.precision)

    return run

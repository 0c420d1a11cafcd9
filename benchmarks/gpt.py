"""The runs behind docs/gpt-results.md. Those that have a record in results/gpt are skipped.

python benchmarks/gpt.py [PATTERN ...] [--threads N]
"""

from functools import partial

import records

GLUE = {
    "SST-2": "classification --limit 8000 --epochs 1 --batch 32",
    "CoLA": "classification --epochs 1 --batch 32 --metric matthews",
    "MRPC": "similarity --epochs 0.5 --metric f1",
    "STS-B": "similarity --epochs 0.5",
    "RTE": "entailment --epochs 1",
}
ABLATIONS = {
    "layers-6": "",
    "layers-4": "--transfer-layers 4",
    "layers-2": "--transfer-layers 2",
    "layers-0": "--transfer-layers 0",
    "no-auxiliary-loss": "--lm-weight 0",
    "no-pre-training": "--no-pretrained",
}
ARCHITECTURES = {"transformer": "", "lstm": "--architecture lstm"}
SNAPSHOTS = (200, 600, 1000, 1400)
ZERO_SHOT = {
    "CoLA": "$D/glue/CoLA --split dev --zero-shot acceptability --threshold $D/glue/CoLA",
    "SST-2": "$D/glue/SST-2 --split dev --zero-shot sentiment",
    "RACE": "$D/race --split dev --sample 300 --zero-shot multiple-choice",
    "DPRD": "$D/dprd --split test --zero-shot winograd",
}


def commands() -> dict[str, str]:
    def train(name: str, data: str, flags: str) -> str:
        return f"reread train $D/glue/{data} --dev-split dev --out $M/{name} --resume --task {flags}"

    found = {
        f"pretrain/{name}": f"reread pretrain $D/books --out $M/{name} --resume --snapshots {flags}"
        for name, flags in ARCHITECTURES.items()
    }
    found |= {f"glue/{name}": train(name, name, flags) for name, flags in GLUE.items()}
    longer = "classification --epochs 2 --batch 32 --metric matthews --lm-weight 0"
    found["glue/CoLA-longer"] = train("CoLA-longer", "CoLA", longer)
    for name, flags in ABLATIONS.items():
        found[f"ablation/{name}"] = train(
            name, "SST-2", f"classification --limit 3200 --epochs 1 --batch 32 {flags}"
        )
    models = {
        f"{name}-{step}": f"$M/{name}/snapshots/step-{step}" for name in ARCHITECTURES for step in SNAPSHOTS
    }
    for model, place in ({"gpt2": "openai-community/gpt2"} | models).items():
        found |= {
            f"zero-shot/{model}-{name}": f"reread eval {data} --model {place}"
            for name, data in ZERO_SHOT.items()
        }
    return {name: command.strip() for name, command in found.items()}


if __name__ == "__main__":
    jobs = {name: partial(records.measure, f"gpt/{name}", command) for name, command in commands().items()}
    records.main(jobs, __doc__)

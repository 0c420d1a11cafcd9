"""The GPT recipe: fine-tuning on GLUE, its ablations, pre-training and the zero-shot scores."""

from functools import partial

from benchmarks.common import commands, records

TASKS = {
    "CoLA": "classification --metric matthews",
    "MRPC": "similarity",
    "RTE": "entailment",
    "SST-2": "classification",
    "STS-B": "similarity",
}
_LM = "--lm-weight 0.5"
# A row's set, and what it changes in the defaults.
GLUE = {
    "defaults/CoLA": ("CoLA", ""),
    "changed/CoLA-lm": ("CoLA", _LM),
    "defaults/MRPC": ("MRPC", ""),
    "changed/RTE-short": ("RTE", "--epochs 1"),
    "changed/STS-B-short": ("STS-B", "--epochs 0.5"),
    "changed/SST-2-short-lm": ("SST-2", f"--limit 8000 --epochs 1 --batch 32 {_LM}"),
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


def tuning_command(row: str, data: str, flags: str) -> str:
    return f"reread train $D/glue/{data} --dev-split dev --out $M/{row} --resume --task {TASKS[data]} {flags}"


def pretraining_command(name: str) -> str:
    return f"reread pretrain $D/books --out $M/{name} --resume --snapshots {ARCHITECTURES[name]}"


def score_snapshot(name: str, step: int, data: str, threads: int) -> None:
    row = f"gpt/zero-shot/{name}-{step}-{data}"
    if not records.is_kept(row):
        commands.provide(f"gpt/pretrain/{name}", pretraining_command(name), threads)
    commands.measure(row, f"reread eval {ZERO_SHOT[data]} --model $M/{name}/snapshots/step-{step}", threads)


COMMANDS = {
    **{row: tuning_command(row, data, flags) for row, (data, flags) in GLUE.items()},
    **{
        f"ablation/{name}": tuning_command(name, "SST-2", f"--limit 3200 --epochs 1 --batch 32 {_LM} {flags}")
        for name, flags in ABLATIONS.items()
    },
    **{f"pretrain/{name}": pretraining_command(name) for name in ARCHITECTURES},
    **{
        f"zero-shot/gpt2-{name}": f"reread eval {data} --model openai-community/gpt2"
        for name, data in ZERO_SHOT.items()
    },
}
ROWS = {
    f"gpt/{row}": partial(commands.measure, f"gpt/{row}", command) for row, command in COMMANDS.items()
} | {
    f"gpt/zero-shot/{name}-{step}-{data}": partial(score_snapshot, name, step, data)
    for name in ARCHITECTURES
    for step in SNAPSHOTS
    for data in ZERO_SHOT
}

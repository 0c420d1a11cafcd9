"""Seconds and memory for the first answer in a new process. Run it on an idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from benchmarks.common import inputs, records
from benchmarks.speed.peer_prompt import prompt
from reread.core.settings import DEFAULT_READER

ROUNDS = 3
TRANSFORMERS = """
import sys, torch, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1], local_files_only=True)
model = transformers.AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1], local_files_only=True)
with torch.inference_mode():
    output = model(**tokenizer(sys.argv[2], return_tensors="pt"), decoder_input_ids=torch.tensor([[0]]))
print(tokenizer.decode(output.logits[0, 0].argmax()))
"""
# A child's peak memory starts from its parent's, so a small parent stands between this process and it.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def run(arguments: list[str], cache: str) -> tuple[float, int]:
    """The seconds and the peak bytes of a new Python process."""
    started = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", MEASURED, sys.executable, *arguments], env=os.environ | {"REREAD_CACHE": cache}
    )
    return time.perf_counter() - started, int(peak)


def first_answer(threads: int) -> None:
    (question,) = inputs.questions(inputs.MC500_DEV, limit=1)
    ours = ["-m", "reread", "answer", "--passage", question.passage, "--question", question.question]
    ours += [f"--option={option}" for option in question.options]
    commands = {
        "`transformers`": ["-c", TRANSFORMERS, DEFAULT_READER, prompt(question)],
        "reread": ours,
    }
    runs = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as cache:
        runs["reread, converting"] = [run(ours, cache)]
        for _ in range(ROUNDS):
            for name, command in commands.items():
                runs[name].append(run(command, cache))
    table = [["", "Seconds (range)", "Peak GB"]]
    for name, measured in runs.items():
        seconds, peaks = zip(*measured, strict=True)
        spread = f" ({min(seconds):.1f} to {max(seconds):.1f})" if len(seconds) > 1 else ""
        table.append([name, f"{median(seconds):.1f}{spread}", f"{max(peaks) / 2**30:.1f}"])
    words = len(question.passage.split())
    records.store_table("speed/startup", table, threads=threads, rounds=ROUNDS, words=words)


ROWS = {"speed/startup": first_answer}

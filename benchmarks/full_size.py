"""How long the paper's recipes would take here, by the trial step from which `train` predicts its time.

python benchmarks/full_size.py [PATTERN ...] [--threads N]
"""

import os
from collections import Counter
from functools import partial

import records

from reread import saved
from reread.model.loading import load_network
from reread.model.processes import Processes
from reread.settings import Machine
from reread.training import plan, timing
from reread.training.recipes import read_recipe

RECIPES = ("table4/mc500", "table2/gpt", "table3/mc500")


def estimate(name: str, threads: int) -> None:
    recipe = read_recipe(records.ROOT / "recipes" / f"{name}.toml", {})
    processes, start = Processes(Machine(threads=threads)), saved.describe(recipe.backbone)
    courses = plan.courses(recipe, start, load_network(start.members[0][0], processes.machine))
    jobs = [job for course in courses for job in course.jobs]
    steps, seconds = Counter(), Counter()
    for job, pace in zip(jobs, timing.measure(courses, processes), strict=True):
        steps[job.stage.name] += job.steps
        seconds[job.stage.name] += round(pace.seconds(job))
    result = {"members": len(courses), "steps": steps, "seconds": seconds}
    command = f"python benchmarks/full_size.py {name} --threads {threads}"
    records.store(f"full-size/{name}", {"command": command, "result": result, "threads": threads})


if __name__ == "__main__":
    os.environ["REREAD_DATA"] = str(records.DATA)  # for the recipes
    records.main({name: partial(estimate, name) for name in RECIPES}, __doc__)

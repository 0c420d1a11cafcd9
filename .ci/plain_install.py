"""Check the install that has no extra: that it is light, that it works, and that other machines can have it.

The wheel is installed outside the checkout, with the newest dependencies and then with the oldest.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODEL = "google/flan-t5-small"
HEAVY = {"torch", "transformers", "peft", "accelerate", "matplotlib"}
MOST_MEGABYTES = 400
PLATFORMS = ("macosx_13_0_x86_64", "macosx_13_0_arm64", "win_arm64", "win_amd64", "manylinux_2_28_aarch64")


def run(*command: object, folder: Path, code: int = 0) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["REREAD_CACHE"] = str(folder / "cache")
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, capture_output=True, text=True
    )
    require(done.returncode == code, f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout if code == 0 else done.stderr


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"Plain install: {failure}")


def lowest_versions() -> list[str]:
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    bounds = (re.match(r"([\w-]+)>=([\d.]+)", dependency) for dependency in dependencies)
    return [f"{bound[1]}=={bound[2]}" for bound in bounds if bound]


def install(wheel: Path, pins: list[str], folder: Path) -> Path:
    """Returns the path of the command."""
    run(sys.executable, "-m", "venv", "venv", folder=folder)
    pip = folder / "venv/bin/pip"
    run(pip, "install", "--only-binary=:all:", wheel, *pins, folder=folder)
    installed = {
        package["name"].lower() for package in json.loads(run(pip, "list", "--format=json", folder=folder))
    }
    require(not installed & HEAVY, f"it brought {installed & HEAVY}")
    files = [path for path in (folder / "venv").rglob("*") if path.is_file() and not path.is_symlink()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"{len(installed)} packages, {megabytes:.0f} MB")
    if not pins:  # an old ONNX Runtime brings SymPy
        require(megabytes < MOST_MEGABYTES, f"it takes {megabytes:.0f} MB")
    return folder / "venv/bin/reread"


def use(reread: Path, folder: Path) -> None:
    shutil.copy(ROOT / "src/reread/sample/test.csv", folder)
    reading = ("--model", MODEL, "--limit", 8)
    for suffix in ("xlsx", "docx", "gift"):
        run(reread, "convert", "test.csv", "-o", f"test.{suffix}", folder=folder)
        converted = run(reread, "convert", f"test.{suffix}", folder=folder)
        require(len(converted.splitlines()) == 32, f"test.{suffix} does not read back")
    answers = run(reread, "answer", "test.docx", *reading, "--json", folder=folder).splitlines()
    require(
        len(answers) == 8 and all(json.loads(line)["evidence"] for line in answers),
        "an answer has no evidence",
    )
    score = json.loads(
        run(reread, "eval", "test.xlsx", *reading, "--json", "-o", "score.html", folder=folder)
    )
    require(score["accuracy"] >= 0.5, f"its accuracy is {score['accuracy']}")
    require("image/svg+xml" in (folder / "score.html").read_text(), "the report has no plot")
    require(
        "agrees with" in run(reread, "audit", "test.xlsx", *reading, "-o", "audit.xlsx", folder=folder),
        "no audit",
    )
    for command in (["demo"], ["train", "test.csv", "--out", "reader"], ["answer", "test.csv", "--exact"]):
        require(
            'pip install "reread[train]"' in run(reread, *command, folder=folder, code=2),
            f"{command} is silent",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        run(sys.executable, "-m", "build", "--wheel", "--outdir", home, ROOT, folder=home)
        (wheel,) = home.glob("*.whl")
        for name, pins in (("newest", []), ("oldest", lowest_versions())):
            print(f"With the {name} dependencies: ", end="", flush=True)
            (folder := home / name).mkdir()
            use(install(wheel, pins, folder), folder)
        for platform in PLATFORMS:
            resolving = ("--dry-run", "--only-binary=:all:", "--target", "unused", "--python-version", "3.12")
            # pip does not know that a wheel for an older glibc serves a newer one.
            tags = [platform, "manylinux2014_aarch64"] if "linux" in platform else [platform]
            flags = [f"--platform={tag}" for tag in tags]
            run(sys.executable, "-m", "pip", "install", *resolving, *flags, wheel, folder=home)
            print(f"It resolves on {platform}.")


if __name__ == "__main__":
    main()

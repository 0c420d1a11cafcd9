"""Flan-T5's accuracy by window, on dev questions that are too long for the 512 tokens it was tuned at."""

import argparse
import random

import reread
from reread.core.settings import DEFAULT_BACKBONE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--windows", type=int, nargs="+", default=[512, 1024])
    arguments = parser.parse_args()
    (short,) = reread.load(DEFAULT_BACKBONE, window=512).scorer.members
    dev = reread.read_questions(arguments.data, split="dev")
    long = [q for q in dev if short.prompter.prompts(q)[0].excerpt.shortened]
    questions = random.Random(0).sample(long, min(arguments.sample, len(long)))
    for window in arguments.windows:
        record = reread.evaluate(reread.load(DEFAULT_BACKBONE, window=window), questions)
        print(f"Window {window}: {record['accuracy']:.3f} (n = {record['n']} of {len(long)})", flush=True)


if __name__ == "__main__":
    main()

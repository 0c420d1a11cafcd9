"""Why RACE gives reread 265,190 practice questions, and the paper 119,000 with the same settings.

The authors' released code takes `n_q` as a number of tries, and does not repeat one that fails. This draws
tries under its rules, one rule after another, with reread's sentences and words in the place of NLTK's.
"""

import random
import re
from collections import Counter

from benchmarks.common import records
from reread.core.settings import PracticeConfig
from reread.formats import read_passages
from reread.formats.options import ReadOptions
from reread.text.sentences import split_sentences

PAPER = PracticeConfig()
WORDS_A_TRY = 30
TOKENS_A_BLANK = 6
LONGEST = 50  # tokens
RULES = (
    f"{PAPER.n_q} for each passage",
    f"at most one try for each {WORDS_A_TRY} words",
    f"a try of over {LONGEST} tokens, or under {TOKENS_A_BLANK}, is dropped",
    "so is one whose blanks all touch punctuation or a number",
)
_TOKEN = re.compile(r"\w+?(?=n't)|n't|'\w+|\w+(?:[-.]\w+)*|\S")


def rules_passed(sentences: list[list[str]], rng: random.Random) -> int:
    """How many of the last two rules a try gets past."""
    picked = rng.sample(sentences, min(len(sentences), rng.randint(1, PAPER.n_s)))
    tokens = [token for sentence in picked for token in (*sentence, "|")][:-1]  # a join counts as a token
    if not TOKENS_A_BLANK <= len(tokens) <= LONGEST:
        return 0
    most = min(PAPER.n_c, max(1, (len(tokens) - 2) // TOKENS_A_BLANK))
    lengths = [rng.randint(1, PAPER.n_t) for _ in range(rng.randint(1, most))]
    blanks = (tokens[rng.randint(0, len(tokens) - length) :][:length] for length in lengths)
    has_blank_of_words = any(all(map(str.isalpha, blank)) for blank in blanks)
    return 2 if has_blank_of_words else 1


def count(_threads: int) -> None:
    splits = (read_passages(records.DATA / "race", ReadOptions(split=name)) for name in ("train", "dev"))
    passages = list(dict.fromkeys(passage for split in splits for passage in split))
    rng = random.Random(0)
    left = Counter()
    for passage in passages:
        sentences = [_TOKEN.findall(sentence.text) for sentence in split_sentences(passage)]
        words = sum(token.isalpha() for sentence in sentences for token in sentence)
        tries = min(PAPER.n_q, words // WORDS_A_TRY)
        left.update({RULES[0]: PAPER.n_q, RULES[1]: tries})
        for _ in range(tries):
            left.update(RULES[2:][: rules_passed(sentences, rng)])
    table = [("Rule", "Questions left"), *((rule, f"{left[rule]:,}") for rule in RULES)]
    records.store_table("practice-count", table, passages=len(passages))


ROWS = {"practice-count": count}

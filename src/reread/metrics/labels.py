"""Scoring classes and numbers against labels."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from reread.metrics.choices import Scores
from reread.metrics.statistics import correlation_interval, wilson_interval
from reread.text.labels import polarity


def class_scores(keys: Sequence[str], guesses: Sequence[str], classes: Sequence[str]) -> Scores:
    """The scores of a classifier. F1 is that of the "yes" class of two, as in GLUE, or else the mean."""
    n = len(keys)
    keyed = Counter(keys)
    guessed = Counter(guesses)
    right = Counter(key for key, guess in zip(keys, guesses, strict=True) if key == guess)
    f1 = {name: 2 * right[name] / (keyed[name] + guessed[name]) for name in keyed + guessed}
    positive = [name for name in classes if polarity(name)]
    is_binary = len(classes) == 2 and len(positive) == 1
    return {
        "n": n,
        "accuracy": right.total() / n,
        "interval": list(wilson_interval(right.total(), n)),
        "f1": f1.get(positive[0], 0.0) if is_binary else statistics.fmean(f1.values()),
        "f1_of": positive[0] if is_binary else None,
        "matthews": matthews(right.total(), [keyed[name] for name in f1], [guessed[name] for name in f1]),
        "majority": max(keyed.values()) / n,
    }


def matthews(right: int, keyed: Sequence[int], guessed: Sequence[int]) -> float:
    """Matthews correlation, from the number of right guesses and each class's count as key and as guess."""
    n = sum(keyed)
    covariance = right * n - sum(a * b for a, b in zip(keyed, guessed, strict=True))
    variances = [n * n - sum(count * count for count in counts) for counts in (keyed, guessed)]
    return covariance / math.sqrt(math.prod(variances)) if all(variances) else 0.0


def number_scores(keys: Sequence[float], guesses: Sequence[float]) -> Scores:
    """The scores of a regression. A correlation with a constant is undefined, and is given as 0."""
    varies = len(set(keys)) > 1 and len(set(guesses)) > 1
    pearson = statistics.correlation(keys, guesses) if varies else 0.0
    return {
        "n": len(keys),
        "pearson": pearson,
        "interval": list(correlation_interval(pearson, len(keys))),
        "rmse": math.dist(keys, guesses) / math.sqrt(len(keys)),
    }

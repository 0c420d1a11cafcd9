"""Members whose logits are averaged, and then divided by a temperature. There may be just one."""

from collections.abc import Sequence
from typing import Generic

from reread.scorers.base import Abilities, Attention, Item, Member, Scored
from reread.strategies.back_and_forth import average_logits, is_backward
from reread.text.sentences import Sentence


class Ensemble(Generic[Item]):
    def __init__(self, members: Sequence[Member[Item]], temperature: float = 1.0) -> None:
        self.members, self.temperature = members, temperature
        self.at_once = max(member.at_once for member in members)
        self.can = Abilities(*map(all, zip(*(member.can for member in members), strict=True)))

    def check(self, item: Item) -> None:
        for member in self.members:
            member.check(item)

    def score(self, items: Sequence[Item]) -> list[Scored]:
        by_member = [member.score(items) for member in self.members] if items else []
        return [self._joined(scores) for scores in zip(*by_member, strict=True)]

    def _joined(self, scores: Sequence[Scored]) -> Scored:
        """What the first member read stands for all."""
        ways: dict[str, list[Scored]] = {}
        for member, scored in zip(self.members, scores, strict=True):
            ways.setdefault("backward" if is_backward(member.reading.order) else "forward", []).append(scored)
        return scores[0]._replace(
            logits=self._mean(scores),
            shortened=any(scored.shortened for scored in scores),
            directions={way: self._mean(own) for way, own in ways.items() if len(ways) > 1},
            attention=_mean_attention(scores),
            warnings=list(dict.fromkeys(warning for scored in scores for warning in scored.warnings)),
            has_label=all(scored.has_label for scored in scores),
            lookalikes=frozenset.intersection(*(scored.lookalikes for scored in scores)),
        )

    def _mean(self, scores: Sequence[Scored]) -> list[float]:
        return [logit / self.temperature for logit in average_logits([scored.logits for scored in scores])]


def _mean_attention(scores: Sequence[Scored]) -> Attention:
    means: dict[int, dict[Sentence, float]] = {}
    for scored in scores:
        for option, shares in scored.attention.items():
            own = means.setdefault(option, {})
            for sentence, share in shares.items():
                own[sentence] = own.get(sentence, 0) + share / len(scores)
    return means

"""The scorer that averages the logits of one or more members, and divides them by a temperature."""

from collections.abc import Sequence
from typing import Generic

from reread.scorers.base import Abilities, Attention, Item, Member, Scored
from reread.strategies.back_and_forth import average_logits, is_backward
from reread.text.sentences import Sentence


class Ensemble(Generic[Item]):
    def __init__(self, members: Sequence[Member[Item]], temperature: float = 1.0) -> None:
        self.members = members
        self.temperature = temperature
        self.batch_size = max(member.batch_size for member in members)
        by_ability = zip(*(member.can for member in members), strict=True)
        self.can = Abilities(*(all(members_can) for members_can in by_ability))

    def check(self, item: Item) -> None:
        for member in self.members:
            member.check(item)

    def score(self, items: Sequence[Item]) -> list[Scored]:
        if not items:
            return []
        by_member = [member.score(items) for member in self.members]
        return [self._joined(scores) for scores in zip(*by_member, strict=True)]

    def _joined(self, scores: Sequence[Scored]) -> Scored:
        """The members' scores of one item as one. What the first member read stands for all."""
        return scores[0]._replace(
            logits=self._mean_logits(scores),
            shortened=any(scored.shortened for scored in scores),
            directions=self._by_direction(scores),
            attention=_mean_attention(scores),
            warnings=list(dict.fromkeys(warning for scored in scores for warning in scored.warnings)),
            has_label=all(scored.has_label for scored in scores),
            lookalikes=frozenset.intersection(*(scored.lookalikes for scored in scores)),
        )

    def _by_direction(self, scores: Sequence[Scored]) -> dict[str, list[float]]:
        """The mean logits of the forward members and of the backward ones, if there are both."""
        groups: dict[str, list[Scored]] = {}
        for member, scored in zip(self.members, scores, strict=True):
            direction = "backward" if is_backward(member.reading.order) else "forward"
            groups.setdefault(direction, []).append(scored)
        if len(groups) < 2:
            return {}
        return {direction: self._mean_logits(group) for direction, group in groups.items()}

    def _mean_logits(self, scores: Sequence[Scored]) -> list[float]:
        return [logit / self.temperature for logit in average_logits([scored.logits for scored in scores])]


def _mean_attention(scores: Sequence[Scored]) -> Attention:
    means: dict[int, dict[Sentence, float]] = {}
    for scored in scores:
        for option, shares in scored.attention.items():
            mean = means.setdefault(option, {})
            for sentence, share in shares.items():
                mean[sentence] = mean.get(sentence, 0) + share / len(scores)
    return means

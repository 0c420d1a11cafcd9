"""Why an option was chosen, and whether the passage backs it. base.py has the protocol."""

from reread.core.errors import Remedy, RereadError
from reread.evidence.ablation import Ablation
from reread.evidence.attention import Attention
from reread.evidence.base import Explainer
from reread.evidence.overlap import Overlap
from reread.scorers.base import Scorer

METHODS = (Attention.name, Ablation.name, Overlap.name)


def explainer_for(scorer: Scorer, method: str | None = None) -> Explainer:
    """The explainer of that name. The default is attention if the model's heads are known, or overlap."""
    if method == Ablation.name:
        return Ablation(scorer)
    if method == Overlap.name:
        return Overlap()
    if scorer.can.attend:
        return Attention()
    if method == Attention.name:
        raise RereadError(
            "The heads that find evidence are known only for Flan-T5-small, -base and -large.",
            Remedy("For this model, use {evidence} or overlap.", evidence=Ablation.name),
        )
    return Overlap()

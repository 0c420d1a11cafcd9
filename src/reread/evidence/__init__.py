"""Why an option was chosen, and whether the passage backs it. base.py has the protocol."""

from reread.core.errors import RereadError
from reread.evidence.ablation import Ablation
from reread.evidence.attention import Attention
from reread.evidence.base import Explainer
from reread.evidence.overlap import Overlap
from reread.scorers.base import Scorer

METHODS = (Attention.name, Ablation.name, Overlap.name)


def explainer_for(scorer: Scorer, method: str | None = None) -> Explainer:
    """By default, attention where the model's heads are known, and overlap elsewhere."""
    if method == Ablation.name:
        return Ablation(scorer)
    if method == Attention.name and not scorer.can.attend:
        raise RereadError(
            "The heads that find evidence are known only for Flan-T5-small, -base and -large. "
            "For this model, use --evidence ablation or overlap."
        )
    return Attention() if scorer.can.attend and method != Overlap.name else Overlap()

"""The linear head of classification, entailment and similarity."""

import torch
from torch import Tensor, nn


class LabelHead(nn.Module):
    """A linear layer on standardised states, which changes how it learns and not what it can express.

    A few of GPT-2's units are hundreds of times as large as the rest and nearly constant. Left as they
    are, they swamp the first hundreds of steps, which on a laptop may be all that there are.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, hidden: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(outputs, hidden))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.register_buffer("centre", torch.zeros(hidden))
        self.register_buffer("spread", torch.ones(hidden))

    @property
    def is_new(self) -> bool:
        return not self.weight.any()

    def measure(self, states: Tensor) -> None:
        """Set the standardisation from a sample's (examples, hidden) states."""
        spread = states.std(0, correction=0)
        self.centre.copy_(states.mean(0))
        least = float(spread.median()) / 2 or 1.0  # or a nearly constant unit would be blown up
        self.spread.copy_(spread.clamp(min=least))

    def forward(self, state: Tensor, dropout: float) -> Tensor:
        standard = nn.functional.dropout((state - self.centre) / self.spread, dropout, self.training)
        return nn.functional.linear(standard, self.weight, self.bias).float()  # (hidden,) -> (outputs,)

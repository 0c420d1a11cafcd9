"""What the three families share: a backbone, and the few parameters that reading adds to it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from reread.model.batching import padded
from reread.model.label_head import LabelHead
from reread.model.layout import Encoded, Layout, OptionLayout, Tokens
from reread.model.task_layouts import TASK_LAYOUTS
from reread.model.tokenizer import Tokenizer
from reread.settings import Reading
from reread.strategies.highlighting import Mark
from reread.tasks import CHOICE, Task

if TYPE_CHECKING:
    from reread.evidence.corpus import Corpus

# New vectors are stored as if embeddings had GPT-2's spread, so that one learning rate suits every
# backbone. Flan-T5's are 70 times as large.
_STORED_SPREAD = 0.125
_EMBEDDING_DROPOUT = re.compile(r"^(\w+\.)?(drop|embeddings\.drop(out)?)$")


class Scores(NamedTuple):
    logits: list[Tensor]  # for each question, (options,)
    lm_loss: Tensor  # summed over the sequences, averaged within each


class Added(nn.Module):
    """The new parameters. They stay outside the embedding table: resizing that ruins Flan-T5."""

    scale: Tensor

    def __init__(self, embeddings: Tensor, hidden: int) -> None:
        super().__init__()
        width = embeddings.shape[1]
        self.measure(embeddings)
        self.specials = nn.Parameter(torch.zeros(3, width))  # start, delimiter, end
        self.highlights = nn.Parameter(torch.zeros(len(Mark) - 1, width))
        self.head = nn.Parameter(torch.zeros(hidden))
        self.bias = nn.Parameter(torch.zeros(()))  # matters only to a sigmoid
        self.labels: LabelHead | None = None  # the head of a task that is not multiple choice

    def measure(self, embeddings: Tensor) -> None:
        self.register_buffer("scale", embeddings.detach().std() / _STORED_SPREAD)


class Network(nn.Module, ABC):
    """Encoded items in, a logit for each option or class out."""

    family: ClassVar[str]

    def __init__(self, backbone: Any, tokenizer: Tokenizer, *, plain: bool = False) -> None:
        super().__init__()
        self.backbone, self.tokenizer, self.plain = backbone, tokenizer, plain
        self.added = Added(backbone.get_input_embeddings().weight, backbone.config.hidden_size)
        self.trained = False
        self.task: Task = CHOICE
        self.dropout = self.embedding_dropout = 0.0
        if not plain:
            _fuse_gelu(backbone)

    @property
    def device(self) -> torch.device:
        return self.added.head.device

    @property
    def width(self) -> int:
        return len(self.added.head)

    @property
    def longest(self) -> int | None:
        """The most tokens that the backbone has positions for."""
        config = self.backbone.config
        limits = [getattr(config, name, None) for name in ("max_position_embeddings", "sliding_window")]
        return min(filter(None, limits), default=None)

    @property
    def default_window(self) -> int:
        return min(self.longest or 2048, 2048)

    def layout(self, reading: Reading, corpus: "Corpus | None" = None) -> Layout:
        window = reading.window or self.default_window
        reading = replace(reading, window=min(window, self.longest or window))
        return (TASK_LAYOUTS.get(self.task.name) or self.layout_class())(self.tokenizer, reading, corpus)

    def set_task(self, task: Task) -> None:
        """A task's own head carries over only to the same task with the same labels."""
        if task != self.task:
            head = LabelHead(self.width, task.outputs).to(self.device) if task.outputs else None
            self.added.labels = head
        self.task = task

    def layout_class(self) -> type[Layout]:
        """For multiple choice."""
        return OptionLayout

    def shares_passages(self, reading: Reading) -> bool:
        """Whether the questions on one passage cost less together than apart."""
        return False

    def cost(self, batch: Sequence[Encoded]) -> int:
        """How many tokens pass through the backbone for a batch."""
        return sum(len(sequence.ids) for encoded in batch for sequence in encoded.sequences)

    def cannot_answer(self, reading: Reading, question: object = None) -> str | None:
        """Why this network has to be trained before it can answer, if it has."""
        return None

    def use_int8(self) -> str | None:
        """Answer in int8 from now on, or say why that cannot be done."""
        return "int8 is for the Flan-T5 family"

    @torch.no_grad()
    def initialise(self, seed: int) -> None:
        """Start the three special vectors from the backbone's nearest tokens, and highlights at random."""
        generator = torch.Generator().manual_seed(seed)
        table = self.backbone.get_input_embeddings()
        stock = self.tokenizer.stock
        start = stock.cls_token_id if stock.cls_token_id is not None else stock.bos_token_id
        for row, id_ in enumerate([start, stock.sep_token_id, stock.sep_token_id]):
            if id_ is None:
                noise = torch.randn(table.weight.shape[1], generator=generator).to(self.device)
                self.added.specials[row] = table.weight.mean(0) / self.added.scale + 0.02 * noise
            else:
                self.added.specials[row] = table(torch.tensor(id_, device=self.device)) / self.added.scale
        # A mark as large as a word is noticed from the first step. A faint one wastes much of a short run.
        noise = torch.randn(self.added.highlights.shape, generator=generator)
        self.added.highlights.copy_(_STORED_SPREAD * noise)
        self.added.highlights[Mark.PLAIN - 1] = 0

    def set_dropout(self, inside: float, on_embeddings: float) -> None:
        self.dropout, self.embedding_dropout = inside, on_embeddings
        for name, module in self.backbone.named_modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0 if _EMBEDDING_DROPOUT.match(name) else inside  # `embed` does that one
            for attribute in ("dropout", "attention_dropout", "activation_dropout"):
                if isinstance(getattr(module, attribute, None), float):
                    setattr(module, attribute, inside)

    def forward(self, batch: Sequence[Encoded], *, lm: bool = False) -> Scores:
        features, lm_loss = self.features(batch, lm=lm)
        if head := self.added.labels:  # the sum is over similarity's two orders
            return Scores([head(own.sum(0), self.dropout) for own in features], lm_loss)
        orders = ([option for sequence in e.sequences for option in sequence.options] for e in batch)
        pairs = zip(features, orders, strict=True)
        return Scores([self.logits(own)[torch.tensor(order).argsort()] for own, order in pairs], lm_loss)

    def features(self, batch: Sequence[Encoded], *, lm: bool = False) -> tuple[list[Tensor], Tensor]:
        """For each item, the rows of all its sequences; and the LM loss."""
        rows, lm_loss = self.read([sequence for encoded in batch for sequence in encoded.sequences], lm=lm)
        remaining = iter(rows)
        return [torch.cat(list(islice(remaining, len(e.sequences)))).float() for e in batch], lm_loss

    @abstractmethod
    def read(self, sequences: Sequence[Tokens], *, lm: bool) -> tuple[list[Tensor], Tensor]:
        """For each sequence a row for each of its options, which `logits` takes; and the LM loss."""

    def logits(self, states: Tensor) -> Tensor:
        """The linear head. As in GPT, one dropout mask serves all the options of a question."""
        head = nn.functional.dropout(self.added.head, self.dropout, self.training)
        return (states * head).sum(-1) + self.added.bias

    def embed(self, ids: Sequence[Sequence[int]], marks: Sequence[Sequence[int]]) -> Tensor:
        """(rows, longest, width): token embeddings, plus equation 2's vectors."""
        tokens, added = padded(ids, self.device), self.added
        ordinary = self.backbone.get_input_embeddings()(tokens.clamp(min=0)) * (tokens >= 0)[..., None]
        vectors = _lookup(added.specials, (-tokens).clamp(min=0))
        vectors = vectors + _lookup(added.highlights, padded(marks, self.device))
        return nn.functional.dropout(ordinary + added.scale * vectors, self.embedding_dropout, self.training)


def _lookup(table: Tensor, rows: Tensor) -> Tensor:
    """Rows counted from 1, with a zero vector for 0."""
    return nn.functional.embedding(rows, nn.functional.pad(table, (0, 0, 1, 0)))


def _fuse_gelu(backbone: nn.Module) -> None:
    """`transformers` writes the tanh GELU as eight operations in Python. PyTorch has it as one."""
    for module in list(backbone.modules()):
        for name, child in module.named_children():
            if type(child).__name__ == "NewGELUActivation":
                setattr(module, name, nn.GELU(approximate="tanh"))

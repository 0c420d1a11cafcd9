"""What the three families share: a backbone, and the few parameters that reading adds to it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import ClassVar, NamedTuple

import tokenizers
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from reread.core.errors import Remedy, RereadError
from reread.core.hub import Source
from reread.core.settings import ReadingConfig, Window
from reread.model.batching import padded
from reread.model.label_head import LabelHead
from reread.model.layout import Encoded, Layout, OptionLayout, Tokens
from reread.model.stored import Adaptation
from reread.model.task_layouts import TASK_LAYOUTS
from reread.prompts.tokenizer import Tokenizer
from reread.selection.corpus import Corpus
from reread.strategies.highlighting import Mark
from reread.tasks import CHOICE, Task

# New vectors are stored as if embeddings had GPT-2's spread, so that one learning rate suits every
# backbone. Flan-T5's are 70 times as large.
_STORED_SPREAD = 0.125
_LINE_BREAKS = ("\n</w>", "Ċ", "<0x0A>", "\n")  # as GPT, GPT-2, Llama 2 and Gemma spell it
_HEAD_SPREAD = 0.02  # in the authors' code
PROBE = [5, 6, 7, 8]  # ids on which a backbone is tried
_EMBEDDING_DROPOUT = re.compile(r"^(\w+\.)?(drop|embeddings\.drop(out)?)$")


class Output(NamedTuple):
    """What a network gives for a batch."""

    logits: list[Tensor]  # for each question, (options,)
    lm_loss: Tensor  # summed over the sequences, averaged within each


class AddedParameters(nn.Module):
    """The new parameters. They stay outside the embedding table: resizing that ruins Flan-T5."""

    scale: Tensor

    def __init__(self, embeddings: nn.Embedding, hidden: int) -> None:
        super().__init__()
        width = embeddings.weight.shape[1]
        self.measure(embeddings)
        self.specials = nn.Parameter(torch.zeros(3, width))  # start, delimiter, end
        self.highlights = nn.Parameter(torch.zeros(len(Mark) - 1, width))
        self.head = nn.Parameter(torch.zeros(hidden))
        self.bias = nn.Parameter(torch.zeros(()))  # matters only to a sigmoid
        self.labels: LabelHead | None = None  # the head of a task that is not multiple choice

    def measure(self, embeddings: nn.Embedding) -> None:
        """Scale the new vectors to the spread of these embeddings."""
        self.register_buffer("scale", embeddings.weight.detach().std() / _STORED_SPREAD * _gain(embeddings))

    def measure_states(self, states: Tensor) -> None:
        """Scale them to a layer's states instead. A few of their units are huge, so it takes the median."""
        self.scale = states.abs().median() / _STORED_SPREAD


class Network(nn.Module, ABC):
    """A backbone with its added parameters. It gives a logit for each option or class of an encoded item."""

    family: ClassVar[str]
    predicts_text: ClassVar[bool] = False  # it has a language model's loss and likelihoods

    def __init__(
        self, source: Source, backbone: PreTrainedModel, stock: PreTrainedTokenizerBase, plain: bool
    ) -> None:
        super().__init__()
        self.source = source
        self.backbone = backbone
        self.stock_tokenizer = stock
        self.plain = plain
        self.tokenizer = _tokenizer(stock)
        config = backbone.config
        # A model that also sees or hears keeps the settings for its text apart.
        self.config = (getattr(config, "encoder", None) or config).get_text_config()
        # OPT-350m narrows its states before its output layer.
        hidden = getattr(self.config, "word_embed_proj_dim", self.config.hidden_size)
        self.added = AddedParameters(backbone.get_input_embeddings(), hidden)
        self.trained = False
        self.shared_layers = 0  # the lower ones of a T5, in which a passage is read without its question
        self.adaptation: Adaptation | None = None  # where adapters are all that has changed its backbone
        self.task: Task = CHOICE
        self.dropout = 0.0
        self.embedding_dropout = 0.0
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
        return getattr(self.config, "max_position_embeddings", None)

    @property
    def window(self) -> Window:
        return Window(2048, self.longest)

    @property
    def reading_part(self) -> nn.Module:
        """The backbone without its output layer. Llama 4 calls all of itself the base model."""
        base = self.backbone.base_model
        return getattr(base, "model", base) if base is self.backbone and self.predicts_text else base

    @property
    def shared_part(self) -> nn.Module:
        """The layers that are shared. They do not learn."""
        return nn.ModuleList()

    def layout(self, reading: ReadingConfig, corpus: Corpus | None = None) -> Layout:
        reading = reading.within(self.window)
        if self.task.name in TASK_LAYOUTS:
            return TASK_LAYOUTS[self.task.name](self.tokenizer, reading)
        return self.choice_layout(reading, corpus)

    def set_task(self, task: Task) -> None:
        """Change the task. A label head carries over only to the same task with the same labels."""
        if task != self.task:
            head = LabelHead(self.width, task.outputs).to(self.device) if task.outputs else None
            self.added.labels = head
        self.task = task

    def choice_layout(self, reading: ReadingConfig, corpus: Corpus | None) -> Layout:
        return OptionLayout(self.tokenizer, reading, corpus)

    def shares_passages(self, reading: ReadingConfig) -> bool:
        """Whether the questions on one passage cost less together than apart."""
        return False

    @torch.no_grad()
    def predict(self, batch: Sequence[Encoded]) -> list[list[float]]:
        """The logits of each item, for answering."""
        return [row.tolist() for row in self(batch).logits]

    def cost(self, batch: Sequence[Encoded]) -> int:
        """How many tokens pass through the backbone for a batch."""
        return sum(len(sequence.ids) for encoded in batch for sequence in encoded.sequences)

    def cannot_answer(self, reading: ReadingConfig, question: object = None) -> str | None:
        """Why this network has to be trained before it can answer, if it has."""
        return None

    @abstractmethod
    def is_faithful(self) -> bool:
        """Whether this reads `PROBE` as the backbone's `forward` does."""

    @contextmanager
    def probing(self) -> Iterator[None]:
        """No dropout, gradients or rounding, so that two ways of reading can be compared."""
        was_training = self.training
        self.eval()
        try:
            with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
                yield
        finally:
            self.train(was_training)

    @torch.no_grad()
    def initialise(self, seed: int) -> None:
        """Start the three special vectors from the backbone's nearest tokens, and highlights at random."""
        generator = torch.Generator().manual_seed(seed)
        table = self.backbone.get_input_embeddings()
        for row, id_ in enumerate(_nearest_to_specials(self.stock_tokenizer)):
            if id_ is None:
                noise = torch.randn(table.weight.shape[1], generator=generator).to(self.device)
                mean = table.weight.mean(0) * _gain(table)
                self.added.specials[row] = mean / self.added.scale + 0.02 * noise
            else:
                self.added.specials[row] = table(torch.tensor(id_, device=self.device)) / self.added.scale
        # A mark as large as a word is noticed from the first step. A faint one wastes much of a short run.
        noise = torch.randn(self.added.highlights.shape, generator=generator)
        self.added.highlights.copy_(_STORED_SPREAD * noise)
        self.added.highlights[Mark.PLAIN - 1] = 0

    @torch.no_grad()
    def draw_head(self, seed: int) -> None:
        """Start an unused head at random. At a low rate, one at zero stays too small to guide the rest."""
        if not self.added.head.any():
            generator = torch.Generator().manual_seed(seed)
            self.added.head.copy_(_HEAD_SPREAD * torch.randn(self.width, generator=generator))

    def keep_only_changes(self) -> None:
        """From now on save adapters in place of the backbone, if the hub can supply that again."""
        if self.source.commit and not self.adaptation:
            self.adaptation = Adaptation(self.source.pinned, {})

    def share_layers(self, layers: int) -> None:
        """Read a passage without its question in this many lower layers, and add highlights after them."""
        if layers:
            raise RereadError(
                "Only a T5 can share its lower layers, and only for multiple choice.",
                Remedy("Leave out {shared_layers}."),
            )

    @property
    def flan_size(self) -> str | None:
        """Which Flan-T5 it is, or was trained from."""
        return None

    def set_dropout(self, inside: float, on_embeddings: float) -> None:
        self.dropout = inside
        self.embedding_dropout = on_embeddings
        for name, module in self.backbone.named_modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0 if _EMBEDDING_DROPOUT.match(name) else inside  # `embed` does that one
            for attribute in ("dropout", "attention_dropout", "activation_dropout"):
                if isinstance(getattr(module, attribute, None), float):
                    setattr(module, attribute, inside)

    def forward(self, batch: Sequence[Encoded], *, lm: bool = False) -> Output:
        features, lm_loss = self.features(batch, lm=lm)
        if head := self.added.labels:  # the sum is over similarity's two orders
            return Output([head(rows.sum(0), self.dropout) for rows in features], lm_loss)
        logits = []
        for rows, encoded in zip(features, batch, strict=True):
            options = [option for sequence in encoded.sequences for option in sequence.options]
            logits.append(self.logits(rows)[torch.tensor(options).argsort()])  # in the question's order
        return Output(logits, lm_loss)

    def features(self, batch: Sequence[Encoded], *, lm: bool = False) -> tuple[list[Tensor], Tensor]:
        """For each item, the rows of all its sequences; and the LM loss."""
        rows, lm_loss = self.read([sequence for encoded in batch for sequence in encoded.sequences], lm=lm)
        remaining = iter(rows)
        by_item = [list(islice(remaining, len(encoded.sequences))) for encoded in batch]
        return [torch.cat(item_rows).float() for item_rows in by_item], lm_loss

    @abstractmethod
    def read(self, sequences: Sequence[Tokens], *, lm: bool) -> tuple[list[Tensor], Tensor]:
        """For each sequence a row for each of its options, which `logits` takes; and the LM loss."""

    def logits(self, states: Tensor) -> Tensor:
        """The linear head. As in GPT, one dropout mask serves all the options of a question."""
        head = nn.functional.dropout(self.added.head, self.dropout, self.training)
        return (states * head).sum(-1) + self.added.bias  # (options, hidden) -> (options,)

    def embed(self, ids: Sequence[Sequence[int]], marks: Sequence[Sequence[int]]) -> Tensor:
        """The token embeddings, plus the special tokens' vectors and those of equation 2."""
        tokens = padded(ids, self.device)  # (rows, longest); special tokens are negative
        is_ordinary = (tokens >= 0)[..., None]
        ordinary = self.backbone.get_input_embeddings()(tokens.clamp(min=0)) * is_ordinary
        specials = _lookup(self.added.specials, (-tokens).clamp(min=0))
        embedded = ordinary + self.added.scale * (specials + self.highlights(marks))  # (rows, longest, width)
        return nn.functional.dropout(embedded, self.embedding_dropout, self.training)

    def highlights(self, marks: Sequence[Sequence[int]]) -> Tensor:
        """The vector of each token's mark, before `added.scale`."""
        return _lookup(self.added.highlights, padded(marks, self.device))


def alike(found: Tensor, expected: Tensor) -> bool:
    """Whether two tensors are the same but for rounding."""
    return found.shape == expected.shape and bool((found - expected).norm() <= 1e-3 * expected.norm())


def _nearest_to_specials(stock: PreTrainedTokenizerBase) -> list[int | None]:
    """The tokens that do most nearly the work of the start, the delimiter and the end.

    A language model has no separator, but has learnt to sum up a text at a line break.
    """
    line_breaks = [stock.backend_tokenizer.token_to_id(spelling) for spelling in _LINE_BREAKS]
    separator = _first_known([stock.sep_token_id, *line_breaks])
    start = _first_known([stock.cls_token_id, stock.bos_token_id, separator])
    return [start, separator, separator]


def _first_known(ids: Sequence[int | None]) -> int | None:
    return next((id_ for id_ in ids if id_ is not None), None)


def _tokenizer(stock: PreTrainedTokenizerBase) -> Tokenizer:
    if not hasattr(stock, "backend_tokenizer"):
        raise RereadError(f"{stock.name_or_path} has no fast tokenizer, and highlighting needs its offsets.")
    backend = tokenizers.Tokenizer.from_str(stock.backend_tokenizer.to_str())
    specials = dict(zip(stock.all_special_tokens, stock.all_special_ids, strict=True))
    return Tokenizer(
        backend,
        specials,
        start=stock.bos_token_id,
        end=stock.eos_token_id,
        unknown=stock.unk_token_id,
        is_chat=bool(stock.chat_template),
    )


@torch.no_grad()
def _gain(embeddings: nn.Embedding) -> Tensor:
    """How much larger embeddings come out than they are stored. Gemma's do, by the root of their width."""
    some = torch.tensor(PROBE, device=embeddings.weight.device)
    return (embeddings(some).norm() / embeddings.weight[some].norm()).nan_to_num(1.0)


def _lookup(table: Tensor, rows: Tensor) -> Tensor:
    """The table's rows, counted from 1, with a zero vector for 0."""
    return nn.functional.embedding(rows, nn.functional.pad(table, (0, 0, 1, 0)))


def _fuse_gelu(backbone: nn.Module) -> None:
    """`transformers` writes the tanh GELU as eight operations in Python. PyTorch has it as one."""
    for module in list(backbone.modules()):
        for name, child in module.named_children():
            if type(child).__name__ == "NewGELUActivation":
                setattr(module, name, nn.GELU(approximate="tanh"))

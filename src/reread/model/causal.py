"""Causal backbones (GPT, GPT-2, Llama...): the paper's reader, section 3.1."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from reread.core.question import Question
from reread.core.settings import FORWARD, ReadingConfig
from reread.model.batching import attention_mask, by_length, padded
from reread.model.layout import Encoded, Layout, LikelihoodLayout, OptionLayout, Tokens, unmarked
from reread.model.lm_loss import log_probabilities, weighted_loss
from reread.model.network import PROBE, Network, alike
from reread.model.prefix_tree import Tree, pack, unpacked
from reread.selection.corpus import Corpus

_EMPTY_OPTION = -30.0  # a log-probability below that of any text


@dataclass(frozen=True)
class _Forest:
    """Prefix trees that have been read, with their nodes numbered from the first tree to the last."""

    states: Tensor  # (nodes, hidden)
    ids: list[int]  # each node's token
    parents: list[int]
    paths: list[list[int]]  # each sequence's nodes

    @property
    def last_states(self) -> Tensor:
        return self.states[[path[-1] for path in self.paths]]  # (sequences, hidden)

    def edges(self, nodes: Sequence[int]) -> tuple[Tensor, Tensor]:
        """The state of each node's parent, and the node's token, which that state should predict."""
        pairs = [[self.parents[node] for node in nodes], [self.ids[node] for node in nodes]]
        parents, targets = torch.tensor(pairs, dtype=torch.long, device=self.states.device)
        return self.states.index_select(0, parents), targets  # (nodes, hidden), (nodes,)


class Causal(Network):
    """A head on the last token's state; or, until that is trained, each option's likelihood."""

    family = "causal"
    predicts_text = True

    def choice_layout(self, reading: ReadingConfig, corpus: Corpus | None) -> Layout:
        layout = OptionLayout if self._uses_head else LikelihoodLayout
        return layout(self.tokenizer, reading, corpus)

    def shares_passages(self, reading: ReadingConfig) -> bool:
        starts_alike = reading.order.startswith("d") and reading.highlight == "none" and not reading.focus
        return starts_alike and self._takes_trees

    def cost(self, batch: Sequence[Encoded]) -> int:
        trees = self._trees([sequence for encoded in batch for sequence in encoded.sequences])
        return sum(len(tree.ids) for tree in trees)

    def cannot_answer(self, reading: ReadingConfig, question: object = None) -> str | None:
        if not self._uses_head and reading.order != FORWARD:
            return "an untrained causal model can only read forwards"
        if not self._uses_head and isinstance(question, Question) and question.multiple:
            return "by likelihood it cannot say how many options are right (scoring by letters can)"
        return None

    def is_faithful(self) -> bool:
        states = self._states(unpacked([unmarked(PROBE)]))
        expected = self.backbone(input_ids=padded([PROBE], self.device), use_cache=False).logits[0]
        return alike(self._projection(states), expected)

    def read(self, sequences: Sequence[Tokens], *, lm: bool) -> tuple[list[Tensor], Tensor]:
        forest = self._forest(sequences)
        lm_loss = self._lm_loss(forest) if lm else forest.states.new_zeros(())
        if not self._uses_head:
            return self._likelihoods(forest, sequences), lm_loss
        return list(forest.last_states.split(1)), lm_loss

    def next_logits(self, prompts: Sequence[list[int]]) -> Tensor:
        """The logits of the token after each prompt. Those that start alike share that work."""
        forest = self._forest([unmarked(ids) for ids in prompts])
        return self._projection(forest.last_states)  # (prompts, vocabulary)

    def logits(self, states: Tensor) -> Tensor:
        return super().logits(states) if self._uses_head else states

    @property
    def _uses_head(self) -> bool:
        return self.trained and not self.task.by_likelihood

    def _trees(self, sequences: Sequence[Tokens]) -> list[Tree]:
        # A tree's mask takes the place of the backbone's, which may hide tokens that lie far back.
        reaches = (getattr(self.config, name, None) for name in ("sliding_window", "attention_chunk_size"))
        fits = all(len(tokens.ids) <= reach for reach in reaches if reach for tokens in sequences)
        return pack(sequences) if not self.plain and fits and self._takes_trees else unpacked(sequences)

    def _forest(self, sequences: Sequence[Tokens]) -> _Forest:
        trees = self._trees(sequences)
        states = []
        ids: list[int] = []
        parents: list[int] = []
        paths: dict[int, list[int]] = {}
        for batch in by_length([len(tree.ids) for tree in trees], self.device):
            batch_trees = [trees[index] for index in batch]
            states.append(self._states(batch_trees))
            for tree in batch_trees:
                first = len(ids)
                ids += tree.ids
                parents += [first + parent for parent in tree.parents]
                paths |= {number: [first + node for node in path] for number, path in tree.paths.items()}
        return _Forest(torch.cat(states), ids, parents, [paths[number] for number in range(len(paths))])

    def _states(self, trees: Sequence[Tree]) -> Tensor:
        """The final state of every node, tree after tree."""
        ids = [tree.ids for tree in trees]
        embedded = self.embed(ids, [tree.marks for tree in trees])  # (trees, longest, width)
        is_token = attention_mask(ids, self.device)  # (trees, longest)
        inputs = {"inputs_embeds": embedded, "attention_mask": is_token}
        if any(len(tree.paths) > 1 for tree in trees):
            visible = torch.stack([tree.visible(embedded.shape[1]) for tree in trees])
            visible = visible[:, None].to(self.device)  # (trees, 1, longest, longest)
            inputs["attention_mask"] = torch.where(visible, 0.0, torch.finfo(embedded.dtype).min)
            inputs["position_ids"] = padded([tree.positions for tree in trees], self.device)
        if getattr(self.config, "hidden_size_per_layer_input", 0):
            # Gemma 4 embeds a token for each layer too.
            tokens = padded(ids, self.device)
            tokens = tokens.masked_fill(tokens < 0, self.tokenizer.start or 0)
            inputs["per_layer_inputs"] = self.backbone.get_decoder().get_per_layer_inputs(tokens, embedded)
        return self.reading_part(use_cache=False, **inputs)[0][is_token.bool()]  # (nodes, hidden)

    def _lm_loss(self, forest: _Forest) -> Tensor:
        """Each token is predicted once, from its parent, and counts for every sequence it is in."""
        weight_of: dict[int, float] = defaultdict(float)
        for path in forest.paths:
            for node in path[1:]:
                weight_of[node] += 1 / (len(path) - 1)
        nodes = [node for node in weight_of if forest.ids[node] >= 0]  # special tokens have no logit
        weights = torch.tensor([weight_of[node] for node in nodes], device=self.device)
        before, targets = forest.edges(nodes)
        projection = self._projection
        if self.plain or not isinstance(projection, nn.Linear):
            return -(log_probabilities(before, projection, targets) * weights).sum()
        return weighted_loss(before, projection, targets, weights)

    def _likelihoods(self, forest: _Forest, sequences: Sequence[Tokens]) -> list[Tensor]:
        """The mean log-probability of each sequence's scored tokens."""
        scored = [
            path[tokens.likelihood_from :] for path, tokens in zip(forest.paths, sequences, strict=True)
        ]
        before, targets = forest.edges([node for nodes in scored for node in nodes])
        by_token = log_probabilities(before, self._projection, targets)  # (scored tokens,)
        parts = by_token.split([len(nodes) for nodes in scored])
        return [
            part.mean(0, keepdim=True) if len(part) else part.new_tensor([_EMPTY_OPTION]) for part in parts
        ]

    @cached_property
    def _takes_trees(self) -> bool:
        """Whether the backbone obeys a 4D mask and given positions. The first GPT does not."""
        if not getattr(self.backbone, "_supports_attention_backend", False):
            return False
        probe = [unmarked(PROBE), unmarked([PROBE[0], 9, 10, 11])]
        try:
            with self.probing():
                return alike(self._states(pack(probe))[-1], self._states(unpacked(probe))[-1])
        except (RuntimeError, ValueError, TypeError):
            return False

    @cached_property
    def _projection(self) -> Callable[[Tensor], Tensor]:
        """The function from states to logits. Granite and Cohere scale theirs, and Gemma 2 caps them."""
        linear = self.backbone.get_output_embeddings()
        with self.probing():
            # They are large, for a cap to show.
            states = 100 * torch.linspace(-1, 2, 2 * self.width, device=self.device).sin().view(2, -1)
            expected = self._forward_logits(states)
            # A backbone such as OPT goes round its base model, and so round the hook.
            missed_hook = len(expected) != len(states)
            return linear if missed_hook or alike(linear(states), expected) else self._forward_logits

    def _forward_logits(self, states: Tensor) -> Tensor:
        """The backbone's `forward` on one token, with these states put in the place of that token's."""

        def swap(_module: nn.Module, _inputs: object, output: ModelOutput) -> None:
            output.last_hidden_state = states[None]

        with self.reading_part.register_forward_hook(swap):
            return self.backbone(input_ids=padded([PROBE[:1]], self.device), use_cache=False).logits[0]

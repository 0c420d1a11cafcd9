"""Sequences that start alike, packed so that a causal model reads their common start once.

A node sees its ancestors alone and has its depth for a position, so its state is exactly what it would
be in any one of the sequences through it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from reread.model.layout import Tokens

# Attention costs the square of a row's length, so a row grows past this only for the sake of sharing.
_COMFORTABLE = 256
_LONGEST = 2048


@dataclass
class Tree:
    """A prefix tree. Its nodes are in depth-first order, so the descendants of each come right after it."""

    ids: list[int] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)  # -1 for a root
    paths: dict[int, list[int]] = field(default_factory=dict)  # a sequence's number -> its nodes

    def add(self, number: int, sequence: Tokens, shared: int) -> None:
        """Add a sequence whose first `shared` tokens are those of the one added last."""
        path = list(self.paths.values())[-1][:shared] if shared else []
        new = range(len(self.ids), len(self.ids) + len(sequence.ids) - shared)
        if new:
            self.parents.append(path[-1] if path else -1)
            self.parents += new[:-1]
        self.ids += sequence.ids[shared:]
        self.marks += sequence.marks[shared:]
        self.positions += range(shared, len(sequence.ids))
        self.paths[number] = [*path, *new]

    def visible(self, width: int) -> Tensor:
        """A (width, width) mask of whether the node of a row may attend to the node of a column."""
        last = list(range(width))  # the last descendant of each node; padding sees only itself
        for node in reversed(range(len(self.ids))):
            parent = self.parents[node]
            if parent >= 0:
                last[parent] = max(last[parent], last[node])
        nodes = torch.arange(width)
        return (nodes <= nodes[:, None]) & (nodes[:, None] <= torch.tensor(last))


def pack(sequences: Sequence[Tokens]) -> list[Tree]:
    """The sequences in as few trees as pays. Sorting puts those that start alike next to each other."""
    keys = [list(zip(sequence.ids, sequence.marks, strict=True)) for sequence in sequences]
    trees: list[Tree] = []
    previous: list[tuple[int, int]] = []
    for number in sorted(range(len(keys)), key=keys.__getitem__):
        key = keys[number]
        differences = (index for index, (a, b) in enumerate(zip(previous, key, strict=False)) if a != b)
        shared = next(differences, min(len(previous), len(key)))  # the length of their common start
        limit = _LONGEST if 2 * shared > len(key) else _COMFORTABLE
        if not trees or len(trees[-1].ids) + len(key) - shared > limit:
            trees.append(Tree())
            shared = 0
        trees[-1].add(number, sequences[number], shared)
        previous = list(key)
    return trees


def unpacked(sequences: Sequence[Tokens]) -> list[Tree]:
    """A tree for each sequence, with nothing shared. This is the plain path."""
    trees = [Tree() for _ in sequences]
    for number, (tree, sequence) in enumerate(zip(trees, sequences, strict=True)):
        tree.add(number, sequence, 0)
    return trees

"""Each task's loss on one item, from its logits."""

from torch import Tensor
from torch.nn import functional

from reread.core.example import Example
from reread.core.question import Question
from reread.tasks import Task
from reread.tasks.labelling import Classes, Numbers


def task_loss(task: Task, item: object, logits: Tensor) -> Tensor:
    if isinstance(item, Question):
        correct = item.correct or ()
        if not item.multiple:
            return -logits.log_softmax(0)[correct[0]]
        # Several options may be right, so each has a sigmoid.
        targets = logits.new_tensor([index in correct for index in range(len(logits))])
        return functional.binary_cross_entropy_with_logits(logits, targets)
    if isinstance(item, Example) and isinstance(task, Classes):
        return -logits.log_softmax(0)[task.labels.index(task.key(item))]
    if isinstance(item, Example) and isinstance(task, Numbers):
        return (logits[0] - (task.key(item) - task.mean) / task.spread) ** 2
    return -logits[0]  # a span of text, whose one logit is its mean log-probability

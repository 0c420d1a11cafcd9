"""What T5 adds to attention for the distance between two tokens."""

import numpy as np


def position_bias(table: np.ndarray, length: int, farthest: int) -> np.ndarray:
    """(1, heads, length, length) from (buckets, heads). Near offsets have a bucket each; far ones share."""
    offsets, side = np.arange(1 - length, length), len(table) // 2
    by_offset = table[side * (offsets > 0) + _buckets(np.abs(offsets), side, farthest)].T
    return np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(by_offset, length, 1)[None, :, ::-1])


def backward_bias(table: np.ndarray, length: int, farthest: int) -> np.ndarray:
    """(heads, 1, length) for the decoder's last token, whose buckets all look one way."""
    return table[_buckets(np.arange(length)[::-1], len(table), farthest)].T[:, None]


def _buckets(distances: np.ndarray, count: int, farthest: int) -> np.ndarray:
    near = count // 2
    far = np.log(np.maximum(distances, 1, dtype=np.float32) / near) / np.float32(np.log(farthest / near))
    return np.where(
        distances < near, distances, np.minimum(near + (far * (count - near)).astype(int), count - 1)
    )

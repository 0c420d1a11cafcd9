"""What T5 adds to attention for the distance between two tokens."""

import numpy as np


def position_bias(table: np.ndarray, length: int, farthest: int) -> np.ndarray:
    """(1, heads, length, length) from (buckets, heads). Near offsets have a bucket each; far ones share."""
    offsets, side = np.arange(1 - length, length), len(table) // 2
    distances, near = np.abs(offsets), side // 2
    far = np.log(np.maximum(distances, 1, dtype=np.float32) / near) / np.float32(np.log(farthest / near))
    shared = np.minimum(near + (far * (side - near)).astype(int), side - 1)
    by_offset = table[side * (offsets > 0) + np.where(distances < near, distances, shared)].T
    return np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(by_offset, length, 1)[None, :, ::-1])

"""The one thread that runs the model, and the bounded queue before it."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class Busy(Exception):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class Worker:
    """Its counts are touched only on the event loop, so they need no lock."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.waiting = capacity, 0
        self._thread = ThreadPoolExecutor(1, "reread-model")
        self._pace = 1.0  # seconds that recent requests took, the wait included

    async def admit(self, work: Callable[[], T]) -> T:
        """Do a request's work in its turn, unless the queue is full."""
        if self.waiting >= self.capacity:
            raise Busy("The queue is full. Try again shortly.", math.ceil(self._pace))
        self.waiting += 1
        started = time.monotonic()
        try:
            return await self.run(work)
        finally:
            self.waiting -= 1
            self._pace += (time.monotonic() - started - self._pace) / 4

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

"""Counting what happened in the last minute."""

import time
from collections import deque


class Rate:
    def __init__(self, a_minute: int) -> None:
        self._times: deque[float] = deque(maxlen=a_minute)

    def wait(self) -> int:
        """Seconds until there is room for one more."""
        if len(self._times) < (self._times.maxlen or 0):
            return 0
        return max(0, int(self._times[0] + 61 - time.monotonic()))

    def note(self) -> None:
        self._times.append(time.monotonic())

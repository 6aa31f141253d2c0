"""Counting requests against a limit."""

from collections import deque


class Window:
    """Counts the events of the last so many seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._times: deque[float] = deque()

    def used(self, now: float) -> int:
        while self._times and self._times[0] <= now - self._seconds:
            self._times.popleft()
        return len(self._times)

    def full(self, now: float, limit: int | None) -> bool:
        return limit is not None and self.used(now) >= limit

    def frees_in(self, now: float) -> float:
        """Seconds until the oldest event drops out."""
        return self._seconds - (now - self._times[0] if self.used(now) else 0)

    def add(self, now: float, limit: int | None) -> None:
        """Events count only while there is a limit, so one that is set later starts from nothing."""
        if limit is not None:
            self._times.append(now)

"""Heaps in lists."""

from _heapq import heapify, heappop, heappush, heappushpop, heapreplace
from typing import Any

__all__ = [
    "heapify",
    "heappop",
    "heappush",
    "heappushpop",
    "heapreplace",
    "merge",
    "nlargest",
    "nsmallest",
]


def nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


class _Descending:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: Any) -> Any:  # noqa: PYI032
        return self.value == other.value

    def __lt__(self, other: Any) -> Any:
        return other.value < self.value


def merge(*iterables: Any, key: Any = None, reverse: bool = False) -> Any:
    heads: list[Any] = []

    def draw(position: int, source: Any) -> None:
        for item in source:
            rank = item if key is None else key(item)
            heappush(heads, (_Descending(rank) if reverse else rank, position, item, source))
            return

    for position, iterable in enumerate(iterables):
        draw(position, iter(iterable))
    while heads:
        _, position, item, source = heappop(heads)
        yield item
        draw(position, source)

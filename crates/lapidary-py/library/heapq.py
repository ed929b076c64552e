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


def _first(n: int, iterable: Any, key: Any, reverse: bool) -> list[Any]:
    """The start of the sorted items. Most need only be compared with the last of those so far."""
    if n <= 0:
        return []
    best: list[Any] = []
    has_bound, bound = False, None
    for item in iterable:
        rank: Any = item if key is None else key(item)
        if not has_bound or (bound < rank if reverse else rank < bound):
            best.append((rank, item))
            if len(best) > 2 * n + 8:
                best.sort(key=lambda pair: pair[0], reverse=reverse)
                del best[n:]
                has_bound, bound = True, best[-1][0]
    best.sort(key=lambda pair: pair[0], reverse=reverse)
    return [item for _, item in best[:n]]


def nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return _first(n, iterable, key, False)


def nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return _first(n, iterable, key, True)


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

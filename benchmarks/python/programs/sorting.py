"""Sorting by keys and by methods, a heap, and a sort written in Python."""

import heapq
import random


class Version:
    def __init__(self, major, minor):
        self.major, self.minor = major, minor

    def __lt__(self, other):
        return (self.major, self.minor) < (other.major, other.minor)


def merge_sort(items):
    if len(items) < 2:
        return items
    left, right = merge_sort(items[: len(items) // 2]), merge_sort(items[len(items) // 2 :])
    merged, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if right[j] < left[i]:
            merged.append(right[j])
            j += 1
        else:
            merged.append(left[i])
            i += 1
    return merged + left[i:] + right[j:]


random.seed(1)
rows = [(random.randrange(1000), f"name{random.randrange(5000)}", random.random()) for _ in range(30000)]
for _ in range(8):
    print(sorted(rows)[7], sorted(rows, key=lambda row: row[1])[7], sorted(rows, key=lambda row: (-row[0], row[2]))[7])
    print(sorted(Version(row[0] % 30, row[0]) for row in rows)[99].minor, merge_sort([row[2] for row in rows])[7])
    heap = []
    for row in rows:
        heapq.heappush(heap, row)
    print([heapq.heappop(heap) for _ in rows][-1])

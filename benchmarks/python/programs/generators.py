"""Pipelines of generators, and a walk through a tree."""

from itertools import islice


def naturals():
    n = 0
    while True:
        yield n
        n += 1


def windows(items, size):
    window = ()
    for item in items:
        window = window[1 - size :] + (item,)
        if len(window) == size:
            yield window


def tree(low, high):
    middle = (low + high) // 2
    return (tree(low, middle), middle, tree(middle + 1, high)) if low < high else None


def walk(node):
    if node is not None:
        yield from walk(node[0])
        yield node[1]
        yield from walk(node[2])


def averager():
    total = count = 0
    while True:
        total += yield total / (count or 1)
        count += 1


root = tree(0, 50000)
for _ in range(12):
    squares = (n * n % 1009 for n in naturals() if n % 3)
    print(sum(max(window) for window in islice(windows(squares, 4), 100000)))
    print(sum(a * b for a, b in zip(walk(root), naturals())))
    mean = averager()
    next(mean)
    print([mean.send(n) for n in range(100000)][-1])

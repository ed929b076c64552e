for size in (0, 1, 7, 8, 9, 20):
    items = list(range(size))
    print(items[:], tuple(items)[::-1], items[1::2], items[size - 2 :: -3])
    items[:] = items[::-1]
    items[::2] = tuple(items[::2])[::-1]
    items[::-1] = items
    print(items)

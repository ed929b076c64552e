from collections import namedtuple

Item = namedtuple("Item", "name weight value")
items = [Item("rope", 3, 5), Item("lamp", 2, 4), Item("tent", 7, 11), Item("map", 1, 3)]

def pack(capacity):
    best = [(0, ())] * (capacity + 1)
    for item in items:
        for room in range(capacity, item.weight - 1, -1):
            value, names = best[room - item.weight]
            best[room] = max(best[room], (value + item.value, names + (item.name,)))
    return best[-1]

for capacity in (0, 4, 8, 11):
    print(capacity, *pack(capacity))

from array import array
from collections import deque
from operator import delitem, getitem, setitem


class Emptying:
    def __init__(self, items):
        self.items = items

    def __index__(self):
        while self.items:
            self.items.pop()
        return 30


USES = [
    getitem,
    delitem,
    lambda items, at: setitem(items, at, 1),
    lambda items, at: items.insert(at, 1),
]
FOR_SLICES = [
    lambda items, at: len(items[at:]),
    lambda items, at: len(items[at::-1]),
    lambda items, at: setitem(items, slice(at, None), items[:1]),
    lambda items, at: delitem(items, slice(at, None, 2)),
    lambda items, at: items.pop(at),
]
for make in (list, bytearray, lambda items: array("i", items), deque):
    for use in USES + FOR_SLICES * (make is not deque):
        items = make(range(40))
        try:
            print(use(items, Emptying(items)), list(items))
        except IndexError:
            print("IndexError", list(items))

# The index empties what is assigned, which may be the list itself.
for make in (list, bytearray, lambda items: array("i", items)):
    items, source = make(range(40)), make(range(4))
    items[Emptying(source) : 34] = source
    print(list(items))
    items[Emptying(items) :] = items
    print(list(items))

import copy
import operator
import string
from collections import OrderedDict, defaultdict, deque, namedtuple
from functools import cached_property, reduce, total_ordering
from typing import Generic, Optional, TypeVar

T = TypeVar("T")
Pair = namedtuple("Pair", "left right")


class Node(Generic[T]):
    def __init__(self, items: list[int], link: Optional["Node"] = None) -> None:
        self.items, self.link = items, link or self

    @cached_property
    def total(self):
        print("summing")
        return sum(self.items)


node = Node([1, 2])
original = [node, {"k": node.items}, Pair([3], 4), deque([[5]], 2), defaultdict(list, a=[6]), OrderedDict(b={7})]
deep, shallow = copy.deepcopy(original), copy.copy(node)
node.items.append(9)
print(deep[1:], deep[0].link is deep[0], deep[0].items is deep[1]["k"], shallow.total, shallow.total)
print(reduce(operator.mul, range(1, 6)), operator.itemgetter(1, 0)("ab"), operator.attrgetter("link.items")(node))
print(string.printable[:40], string.capwords("two words"), len(string.punctuation))
for name in ("__lt__", "__le__", "__gt__", "__ge__"):
    given = getattr(operator, name.strip("_"))
    members = {name: lambda a, b: given(a.n, b.n), "__eq__": lambda a, b: a.n == b.n}
    Rank = total_ordering(type("Rank", (), members))
    low, high = Rank(), Rank()
    low.n, high.n = 1, 2
    print([(a < b, a <= b, a > b, a >= b) for a, b in ((low, high), (high, low), (low, low))])

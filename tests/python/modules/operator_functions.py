import functools
import operator
from operator import attrgetter, itemgetter, methodcaller


class Node:
    combine, first, fold = operator.add, itemgetter(0), functools.reduce

    def __init__(self, name, parent=None):
        self.name, self.parent = name, parent


node = Node("leaf", Node("root"))
print(node.combine(1, 2), node.first("ab"), node.fold(max, [1, 3, 2]))
print(operator.add, itemgetter(1, "a"), attrgetter("a.b"), methodcaller("m", 1, k=2))
print(attrgetter("name", "parent.name")(node), itemgetter(2, 0)("abc"))
print(methodcaller("split", ",", maxsplit=1)("a,b,c"))
items = [1]
print(operator.iadd(items, (2,)) is items, operator.abs(-2), operator.index(True), operator.inv(1))
operator.setitem(items, 0, 2)
print(operator.countOf(items, 2), operator.delitem(items, 0), items)
for bad in (lambda: attrgetter(1), lambda: attrgetter("x")(node), lambda: itemgetter(3)([])):
    try:
        bad()
    except Exception as error:
        print(type(error).__name__, error)

import abc
from collections import ChainMap, OrderedDict, UserDict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, MutableSequence, Sequence, Set


class Shape(abc.ABC):
    def __init__(self):
        self.sides = 0

    @abc.abstractmethod
    def area(self): ...

    @property
    @abc.abstractmethod
    def name(self): ...


class Round(Shape):
    name = "round"


class Disc(Round):
    def area(self):
        return 3


for kind in (Shape, Round, Disc):
    try:
        print(kind().area())
    except TypeError as error:
        print(error)
Round.register(str)
print(isinstance("", Shape), isinstance("", Disc), issubclass(int, Shape))
for value in ([], (), "", {}, {1}, deque(), iter([]), len, 1, {}.keys(), UserDict()):
    kinds = (Callable, Hashable, Iterable, Iterator, Mapping, MutableSequence, Sequence, Set)
    print("".join("-+"[isinstance(value, kind)] for kind in kinds))


class Squares(Sequence[int]):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return range(4)[index] ** 2


print(list(reversed(Squares())), 4 in Squares(), Squares().index(9))
scope = ChainMap({"a": 1}, {"b": 2, "a": 0}).new_child()
scope["c"] = 3
print(scope, dict(scope), scope.parents, len(scope), scope.get("z"), scope.keys() & {"a"}, scope.items())
match scope, Squares():
    case {"b": b}, [first, *_]:
        print(b, first)
for base in (UserDict, OrderedDict):

    class Loud(base):
        def __setitem__(self, key, value):
            super().__setitem__(key.upper(), value)

    loud = Loud(a=1)
    loud.update([("b", 2)], c=3)
    print(loud.setdefault("d", 4), loud.pop("A"), loud, loud.values(), loud == dict(loud))

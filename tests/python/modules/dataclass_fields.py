import copy
from dataclasses import FrozenInstanceError, asdict, astuple, dataclass, field, fields, replace
from typing import ClassVar, NamedTuple, Optional


class Pair(NamedTuple):
    "Two things."

    left: int
    right: Optional[str] = None

    def swapped(self):
        return Pair(self.right, self.left)


@dataclass(frozen=True, order=True)
class Point:
    x: float
    y: float = 0.0
    label: str = field(default="", compare=False, repr=False)


@dataclass
class Node:
    made: ClassVar[int] = 0
    at: Point
    links: list["Node"] = field(default_factory=list)
    size: int = field(init=False)

    def __post_init__(self):
        Node.made += 1
        self.size = len(self.links)


@dataclass(kw_only=True)
class Leaf(Node):
    pair: Pair


@dataclass(slots=True)
class Lean:
    only: int = 1


def attempt(action):
    try:
        print(action())
    except (AttributeError, TypeError, ValueError) as error:
        print(isinstance(error, FrozenInstanceError), error)


leaf = Leaf(Point(1), pair=Pair(2))
root = Node(at=Point(y=2, x=1, label="top"), links=[leaf])
print(root, asdict(root), astuple(leaf), Node.made, [it.name for it in fields(Leaf)], vars(root.at))
print(copy.deepcopy(root) == root, root == leaf, sorted({Point(2), Point(1, 5), Point(2, 0, "x")}))
print(replace(root.at, y=7), Point.y, hasattr(Node, "links"), Lean(), Lean(2) != Lean(2))
root.links.append(root)
match root:
    case Node(Point(x, y), [Leaf(pair=Pair(left)), again]):
        print(x, y, left, again)
print(Pair(1).swapped(), Pair._fields, Pair.__doc__, NamedTuple("Old", [("a", int)])(1))
attempt(lambda: setattr(Point(1), "x", 2))
attempt(lambda: setattr(Lean(), "other", 2))
attempt(lambda: setattr(Pair(1), "other", 2))
attempt(lambda: hash(root))
attempt(lambda: Point(1) < (1, 0))
for args, named in [((), {}), ((1, 2, 3, 4), {}), ((1,), {"x": 1}), ((1,), {"z": 1})]:
    attempt(lambda: Point(*args, **named))
attempt(lambda: Leaf(1))
try:

    @dataclass
    class Shared:
        items: list = []

except ValueError as error:
    print(error)

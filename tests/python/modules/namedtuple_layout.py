import copy
from collections import namedtuple

Point = namedtuple("Point", "x y z", defaults=[7])


class Named(Point):
    def __new__(cls, name, *args):
        self = super().__new__(cls, *args)
        self.name = name
        return self

    def __getnewargs__(self):
        return self.name, *self


class Backwards(Point):
    def __iter__(self):
        return iter([3, 2, 1])

    def __getitem__(self, index):
        return "own"

    def __lt__(self, other):
        return self.x > other.x


def attempt(action):
    try:
        action()
    except (AttributeError, TypeError, ValueError) as error:
        print(type(error).__name__, error)


def assign(point):
    point.x = 5


named = copy.deepcopy(Named("n", 1, [2]))
for point in (Point(1, 2), Point(z=1, x=2, y=3), named, Backwards(1, 2), Point._make("abc")):
    a, b, c = point
    attempt(lambda: assign(point))
    print(point.x, point.z, point[-1], a, c, point == (1, 2, 7))
print(named, named.name, tuple.__new__(Point, range(5)).z, Point.__doc__, {Point(1, 2): 1}[1, 2, 7])
for kind in (Point, Backwards):
    print([it.x for it in sorted(kind(n * 7 % 71, "") for n in range(71))[:3]])
for args, named in [((), {}), ((1, 2, 3, 4), {}), ((1, 2), {"x": 1}), ((1, 2), {"w": 1})]:
    attempt(lambda: Point(*args, **named))
attempt(lambda: namedtuple("P", "a def"))
print(namedtuple("P", "a def a _b", rename=True)._fields, namedtuple("Empty", "")())

# What a computed name finds in a class is remembered, and so must be forgotten when a class changes.
from dataclasses import dataclass
from operator import attrgetter


class Base:
    pass


class Derived(Base):
    pass


class Slotted:
    __slots__ = ("ab", "inner")


def show(it):
    print(getattr(it, "".join(["a", "b"]), "missing"), end=" ")


one = Derived()
for owner in (Base, Derived, one):
    show(one)
    setattr(owner, "ab", type(owner).__name__ + str(owner is Base))
Base.ab = property(lambda self: "property")
for owner in (Derived, Base, one):
    show(one)
    delattr(owner, "ab")
show(one)
for number in range(40):
    show(type("Brief", (), {"ab": number} if number % 3 else {})())

slotted = Slotted()
show(slotted)
slotted.ab, slotted.inner = 1, slotted
print(attrgetter("ab", "inner.ab")(slotted), attrgetter("ab", "ab")(slotted))

for names in ("xy", "xz", "xy", "yx"):
    made = Base()
    for name in names:
        setattr(made, name, names)
    print(vars(made))


@dataclass
class Pair:
    x: int
    y: int


class Wider(Pair):
    def __init__(self, x, y):
        self.z = 0
        super().__init__(x, y)


both = attrgetter("x", "y")
print([both(kind(n, -n)) for n in range(3) for kind in (Pair, Pair, Wider)])
kept = Pair(1, 2)
Pair.y = property(lambda self: "got", lambda self, value: print("set", value))
print(both(kept), both(Pair(3, 4)))
del Pair.y
print(both(kept), both(Pair(5, 6)), sum([True, 2, True]), 6 & True)
Pair.__setattr__ = lambda self, name, value: object.__setattr__(self, name, 2 * value)
print(both(Pair(7, 8)))

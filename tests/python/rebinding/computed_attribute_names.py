# What a computed name finds in a class is remembered, and so must be forgotten when a class changes.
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

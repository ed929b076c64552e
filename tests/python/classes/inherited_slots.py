class Base:
    __slots__ = ["a"]
class Closed(Base):
    __slots__ = "b"
class Open(Base):
    pass

for kind in (Base, Closed, Open):
    thing = kind()
    for name in "abc":
        try:
            setattr(thing, name, 1)
        except AttributeError:
            print(kind.__name__, "refuses", name)
print(thing.a, thing.__dict__)

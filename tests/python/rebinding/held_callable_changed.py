class Plain:
    def __init__(self, action):
        self.action = action


class Slotted:
    __slots__ = ("action",)
    __init__ = Plain.__init__


def run(holder):
    try:
        return holder.action(-2)
    except AttributeError as error:
        return error


def bound(holder):
    method = holder.action
    return method(-3)


for kind in (Plain, Slotted):
    holder = kind(abs)
    print(run(holder), run(holder))
    holder.action = str
    print(repr(run(holder)), run(kind(float)))
    del holder.action
    print(run(holder))
    holder = kind(abs)
    kind.action = property(lambda self: hex)
    print(run(holder))
    kind.action = lambda self, n: "method"
    holder = object.__new__(kind)
    print(run(holder), bound(holder), bound(holder))
    kind.action = lambda self, n: "another"
    print(bound(holder), type(holder).__name__)
    kind.__name__ = "Renamed"
    print(type(holder).__name__)

class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


def describe(value):
    match value:
        case None | True:
            return "constant"
        case 0 | "zero":
            return "nothing"
        case int(n) | float(n) if n > 5:
            return f"large {n}"
        case [] | [_]:
            return "short"
        case [first, *rest, "end"]:
            return first, rest
        case {"kind": kind, **others}:
            return kind, others
        case Point(0, y=y) | Point(y, 0):
            return "on an axis", y
        case Point() as point:
            return point.x + point.y
        case str():
            return "text"
    return "no match"


values = [None, 1, 0.0, "zero", 7, 7.5, (), [1, 2, 3, "end"], [1, 2], {"kind": 1, "a": 2}, {}, "ab"]
for value in values + [Point(0, 3), Point(4, 0), Point(1, 2)]:
    print(describe(value))

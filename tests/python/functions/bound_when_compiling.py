def defaults(a, b=2, /, c=3, *, d=4):
    return a, b, c, d


def plain(a, b=2, c="c"):
    return a, b, c


def many(a, b, c, d, e, f, g, h, i, j=10):
    return a + b + c + d + e + f + g + h + i + j


def run():
    return "a function may have any name"


class Shape:
    def __init__(self, width, height=1):
        self.area = width * height
        if width == 3:
            return width

    def scaled(self, factor=2):
        return self.area * factor

    @staticmethod
    def unit(factor=5):
        return factor


def main():
    for n in range(4):
        print(defaults(n), defaults(n, c=0, d=1), plain(c=n, a=1), many(*range(9)), many(1, 2, 3, 4, 5, 6, 7, 8, n))
        for attempt in (lambda: plain(), lambda: plain(1, a=2), lambda: defaults(a=1), lambda: Shape(n).unit()):
            try:
                print(attempt())
            except TypeError as error:
                print(error)
        shape = Shape(n + 4)
        if n == 2:
            shape.scaled = Shape.scaled
            print(shape.scaled(Shape(7, 2)))
        else:
            print(shape.scaled(), shape.scaled(n), shape.unit(n), Shape.unit())
        push, pop = [].append, [1, 2].pop
        print(push(n), pop(), run())


main()

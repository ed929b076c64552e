kept = []


class Keeper:
    def __eq__(self, other):
        kept.append(other)
        return False

    __gt__ = __rmod__ = __eq__


def compare(a, b, depth):
    for side in (a, b, [a]):
        if depth:
            compare(b, a + 1, depth - 1)
        print((a, side) == (b, side), (a, b) <= (b, a), a in (b, str(a), a), "%s:%r" % (side, (a, b)))
        (a, b) == Keeper(), (b, a) < Keeper(), ((a, a), b) == (Keeper(), b), (a, side) in (Keeper(), b)


def spread(a):
    for item in (a, [a], str(a)):
        yield item


compare(1, 2, 1)
print(kept, list(zip(spread(1), spread(2))))

table = {"a": (1, 2), "b": (3, 4), "c": (5, 6)}


class Own:
    def items(self):
        return ["xy", (1, 2)]


def lazily():
    for key, (low, high) in table.items():
        for other, *rest in table.items():
            yield key, low, high, other, rest


print(list(lazily())[1::3], [pair for pair in table.items()], [(b, a) for a, b in Own().items()])
print([get() for get in ((lambda k=k, v=v: (k, v)) for k, v in table.items())])
try:
    for a, b, c in table.items():
        pass
except ValueError as error:
    print(error)
try:
    for key, value in table.items():
        table[key + key] = value
except RuntimeError as error:
    print(error)

f = frozenset([1, 2])
print({f: "pair"}[frozenset((2, 1))])
print(f == {1, 2}, frozenset(), f & {1})
print(type(f | {3}), type({3} | f))
print(len({f, frozenset([2, 1]), frozenset()}))
print(sorted({*f, *range(4)}))
try:
    f.add(3)
except AttributeError as e:
    print(e)

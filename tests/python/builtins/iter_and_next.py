items = [1]
it = iter(items)
print(next(it))
items.append(2)
print(it.__next__(), next(it, "end"))
items.append(3)
try:
    next(it)
except StopIteration as e:
    print(repr(e))
print(list(iter(items.pop, 1)))

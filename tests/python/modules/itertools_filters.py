import itertools as it

data = [1, 4, 6, 3, 8]
small = lambda n: n < 5
print(list(it.takewhile(small, data)))
print(list(it.dropwhile(small, data)))
print(list(it.filterfalse(small, data)))
print(list(it.compress("abcd", [1, 0, 1])))
print(list(it.accumulate(data)), list(it.accumulate(data, max)))
print(list(it.accumulate(data, lambda a, b: a * b, initial=2)))

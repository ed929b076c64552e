from itertools import count, cycle, islice, repeat

print(list(islice(count(), 3)), list(islice(count(1, 0.5), 3)))
print(list(islice(count(2**63 - 1), 2)))
print("".join(islice(cycle("abc"), 7)), list(cycle([])))
print(list(repeat("x", 2)), list(map(pow, range(4), repeat(2))))
source = iter(range(20))
print(list(islice(source, 2, 9, 3)))
print(next(source))
print(list(islice(source, 7, None)))

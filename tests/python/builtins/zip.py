print(list(zip("abc", range(2))), list(zip()), list(zip([1])))
print(list(zip(*[(1, 2), (3, 4), (5, 6)])))
it = iter(range(7))
print(list(zip(it, it, it)), list(it))
it = iter(range(5))
for a, b in zip(it, "xy"):
    print(a, b)
print(next(it))
try:
    list(zip("ab", "c", strict=True))
except ValueError as e:
    print(e)

items = [1, "a", 2.0, None, [3], 1, True]
print(items.count(1), items.count("z"))
print(items.index(2), items.index([3]))
print(items.index(1, 1), items.index(1, -2, 7))
print(None in items, [3] in items)
print(3 not in items)
try:
    items.index("z")
except ValueError as e:
    print(e)

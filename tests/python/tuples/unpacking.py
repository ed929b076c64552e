a, (b, c), [d] = 1, "xy", {4: 0}
print(a, b, c, d)
first, *rest = range(4)
*most, last = "abc"
x, *none, y = 1, 2
print(first, rest, most, last, none)
for head, *tail in [(1,), (2, 3)]:
    print(head, tail)
print([*rest, *"z"], (*most, 0))
a, b, c = c, a, b
print(a, b, c)

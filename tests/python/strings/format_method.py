class Point:
    x = 3

print("{} {}".format(1, "a"), "{1}{0}{1}".format("a", "b"))
print("{who} is {age:03d}".format(who="Bo", age=7))
print("{0[1]} {1[k]} {p.x}".format([5, 6], {"k": "v"}, p=Point()))
print("{!r:>6} {{}}".format("a"))
print("{:{fill}^{w}}".format("mid", fill="~", w=8))
print("{a}".format_map({"a": 1}))
print(format("abc", ".2"), format(12), format(None))

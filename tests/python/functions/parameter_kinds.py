def f(a, b=2, /, c=3, *rest, d, e=5, **extra):
    print(a, b, c, rest, d, e, extra)

f(1, d=4)
f(1, 2, 3, 4, 5, d=6)
f(1, c=0, e=1, d=2)
f(1, d=0, a="by name", z=1, b=2)
f(*"ab", *[1, 2], **{"d": 0}, **{"q": 1})
f(d=1, *range(3))
print(f(0, d=0))

t = 1, "a", 2.5
print(t, (), (1,), (1), len(t))
print(t[0], t[-1], t[1:], t[::-1])
print(t + (None,), (0,) * 3)
print(t.index("a"), t.count(1), 2.5 in t)
print(tuple("ab"), tuple([1]), tuple({"k": 0}))
try:
    t[3]
except IndexError as e:
    print(e)

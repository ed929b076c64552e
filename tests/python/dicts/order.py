d = {"z": 1, "a": 2, "m": 3, "z": 0}
print(d)
d["a"] = 20
del d["z"]
d["z"] = 4
print(d)
print(list(reversed(d)))
print(d.popitem(), d)
print(next(iter(d)))
print(d == {"m": 3, "a": 20})

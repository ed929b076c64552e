for i, c in enumerate("ab"):
    print(i, c)
print(list(enumerate("ab", start=-1)))
print(list(enumerate("abc", 2**63 - 2)))
numbered = enumerate({"x": 0, "y": 0, "z": 0})
print(next(numbered))
for pair in numbered:
    print(pair)
print(list(numbered))
print(dict(enumerate([])))

source = [3, 1, 2]
print(sorted(source), source)
print(sorted("hello", reverse=True), sorted({"b": 0, "a": 1}))
print(sorted([-3, 2, -1], key=abs))
for sequence in (source, "abc", (1, 2), b"ab"):
    print(list(reversed(sequence)))
try:
    reversed({1})
except TypeError as e:
    print(e)

from functools import reduce

print(reduce(lambda a, b: a * b, range(1, 23)))
print(reduce(lambda a, b: f"({a} {b})", "abc"))
print(reduce(lambda a, b: [b] + a, range(3), []))
print(reduce(max, [5]), reduce(max, [], None))
try:
    reduce(max, [])
except TypeError as e:
    print(e)

sets = [set(), {1}, {1, 2}, {2, 3}]
for a in sets:
    for b in sets[1:]:
        print(a < b, a <= b, a == b, a >= b, a.isdisjoint(b))
print({1}.issubset([1, 2]))
print({1, 2}.issuperset(range(1, 3)))
try:
    {1} | [2]
except TypeError as e:
    print(e)

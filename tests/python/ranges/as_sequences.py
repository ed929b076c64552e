r = range(10, 100, 7)
print(r[0], r[-1], r[2:5], r[::-1])
print(17 in r, 18 in r, 17.0 in r)
print(r.index(24), r.count(24))
print(range(0) == range(5, 5), range(0, 3, 2) == range(0, 4, 2))
print(10**17 in range(10**18))
try:
    r[13]
except IndexError as e:
    print(e)

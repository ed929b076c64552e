from itertools import chain, pairwise, starmap, tee, zip_longest

print(list(chain("ab", [], range(2))))
print(list(chain.from_iterable([n] * n for n in range(4))))
print(list(zip_longest("abc", [1])))
print(list(zip_longest("a", "xy", fillvalue="-")))
print(list(pairwise("abcd")))
print(list(starmap(divmod, [(7, 2), (-7, 2)])))
a, b = tee(n * n for n in range(4))
print(next(a), next(a), list(b), list(a))

from itertools import combinations, combinations_with_replacement, permutations, product

def show(tuples):
    print(["".join(t) for t in tuples])

show(product("ab", "xyz"))
show(product("01", repeat=3))
show(permutations("abc"))
show(permutations("abc", 2))
show(combinations("abcd", 2))
show(combinations("ab", 3))
show(combinations_with_replacement("abc", 2))
print(list(product()), list(permutations([])))

a, b = {1, 2, 3}, {3, 4}
print(sorted(a | b), a & b)
print(sorted(a - b), sorted(a ^ b))
alias = a
a |= {9}
a -= {1}
a &= {2, 3, 9}
a ^= {2, 7}
print(sorted(alias))
print(set(), {1, 1.0, True})

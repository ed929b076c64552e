big = 2**100
two = big // 2**99
print(two == 2, hash(two) == hash(2))
print("abcd"[two], [0] * two)
print({2: "found"}[two])
print(list(range(two)))
zero = big - big
print(bool(zero), zero, -zero)
print(big & 0xFF == zero)
print(chr(big % 26 + 97))

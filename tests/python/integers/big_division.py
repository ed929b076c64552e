big = 10**30 + 7
for a in (big, -big, 5, -5):
    for b in (97, -97, 2**64 + 1, -2**64):
        q, r = divmod(a, b)
        assert q * b + r == a
        print(q, r)
print(big / 3)
print(10**400 / 10**399)
print(1 / 10**400)
print((2**53 + 1) / 3, (2**63 - 1) / (2**53 + 1))

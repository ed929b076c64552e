for a in (7.5, -7.5, 6.0, -0.0):
    for b in (2, -2.0, 0.1):
        print(a // b, a % b, divmod(a, b))
inf = float("inf")
print(5 % inf, -5 % inf)
print(5 // inf, -5 // inf)
print(-1e-20 % 1.0)
print(1 // 0.1)
print(1e18 % 7)
print(7 // 2.0)

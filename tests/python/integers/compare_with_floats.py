for bits in (53, 62, 63, 64):
    n = 2**bits
    f = float(n)
    print(n == f, n + 1 == f, n + 1 > f, n - 1 < f)
    print(float(n + 1), float(n + 3), int(f))
huge = 10**400
print(huge < float("inf"))
print(huge > 1e308)
print(huge == float("nan"))
print(3 == 3.0, 3 < 3.5, -3 > -3.5)

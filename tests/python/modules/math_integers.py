import math

print(math.gcd(12, -18), math.gcd(0, 0), math.gcd(2**70, 6**30, 1024))
print(math.lcm(4, 6), math.lcm(2**40, 3**30))
print(math.factorial(0), math.factorial(25))
print(math.comb(5, 2), math.comb(100, 50), math.comb(2, 5))
print(math.perm(5, 2), math.perm(4))
print(math.prod([]), math.prod(range(1, 6), start=2))
for n in (0, 15, 16, 2**62 - 1, 10**40 - 1):
    print(math.isqrt(n))

import math
import random

random.seed(1)
print([math.comb(n, k) for n, k in [(0, 0), (5, 7), (62, 31), (68, 34), (10**14, 2)]])
print([math.perm(n, k) for n, k in [(5, 0), (5, 5), (5, 7), (30, 15)]], math.factorial(20), math.factorial(21))
for size in (0, 1, 2, 3, 30, 30, 30):
    print(math.fsum(random.uniform(-1, 1) * 10.0 ** random.randint(-30, 30) for _ in range(size)))
print(math.fsum([1e-16, 1, 1e16]), math.fsum([2.0**53, -0.5, -(2.0**-54)]), math.fsum([0.1] * 10))
print([round(x, 2) for x in (2.675, 0.125, -0.001, 1e15, 5e-324)], hex(2**64 - 1), oct(-8), bin(0))
print(sorted([0.0, -0.0, -1.0, 0.0]), sorted([-0.0, 0.0], reverse=True), sum([1, 2**49 - 1, 0.5, True]))

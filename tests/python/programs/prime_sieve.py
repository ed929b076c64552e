from math import isqrt

def primes_below(limit):
    flags = [False, False] + [True] * (limit - 2)
    for n in range(2, isqrt(limit) + 1):
        if flags[n]:
            flags[n * n::n] = [False] * len(range(n * n, limit, n))
    return [n for n, flag in enumerate(flags) if flag]

primes = primes_below(1000)
print(len(primes), primes[-5:])
print(max((b - a, a) for a, b in zip(primes, primes[1:])))

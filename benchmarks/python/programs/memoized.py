"""Memoized and partially applied functions."""

from functools import lru_cache, cache, partial, reduce, wraps
import sys, operator
sys.setrecursionlimit(100000)

def counted(fn):
    @wraps(fn)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return fn(*args, **kwargs)
    wrapper.calls = 0
    return wrapper

@lru_cache(maxsize=None)
def collatz(n):
    if n == 1:
        return 1
    return 1 + collatz(n // 2 if n % 2 == 0 else 3 * n + 1)

def lcs(a, b):
    @cache
    def go(i, j):
        if i == len(a) or j == len(b):
            return 0
        if a[i] == b[j]:
            return 1 + go(i + 1, j + 1)
        return max(go(i + 1, j), go(i, j + 1))
    return go(0, 0), go.cache_info()

@lru_cache(maxsize=256)
def digits(n):
    return sum(map(int, str(n)))

@counted
def scale(x, factor=1, offset=0):
    return x * factor + offset

def clamp(lo, hi, x):
    return max(lo, min(hi, x))

print(max(range(1, 100000), key=collatz), collatz.cache_info())
print(lcs("the quick brown fox jumps over the lazy dog" * 10, "pack my box with five dozen liquor jugs" * 10))
print(sum(digits(i * i % 401) for i in range(400000)), digits.cache_info())
steps = [partial(scale, factor=3), partial(clamp, 0, 5000), partial(operator.add, 7)]
print(sum(reduce(lambda v, f: f(v), steps, i) for i in range(200000)), scale.calls)

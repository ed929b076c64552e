from functools import cache, lru_cache

@lru_cache(maxsize=2)
def square(n):
    print("computing", n)
    return n * n

@cache
def paths(w, h):
    return paths(w - 1, h) + paths(w, h - 1) if w and h else 1

print([square(n) for n in (1, 2, 1, 3, 2, 3)])
print(square.cache_info())
square.cache_clear()
print(square(3), paths(12, 12), paths.cache_info().misses)

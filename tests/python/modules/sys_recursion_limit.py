import sys

def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)

print(sys.getrecursionlimit())
for limit in (100, 5000):
    sys.setrecursionlimit(limit)
    for n in (50, 3000):
        try:
            print(depth(n))
        except RecursionError:
            print(n, "is too deep for", sys.getrecursionlimit())

for a in (7, -7, 6, -6, 0):
    for b in (3, -3, 1):
        print(a, b, a // b, a % b, divmod(a, b))

def by_constants(n):
    return n // 2, n % 2, n // 8, n % 8, n // -4, n % -4, n % 10

for n in (-17, -8, -1, 0, 17):
    print(by_constants(n))
print(-7 // 2, -(7 // 2))

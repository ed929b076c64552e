def fibonacci():
    a, b = 0, 1
    while True:
        yield a
        a, b = b, a + b

shared, other = fibonacci(), fibonacci()
for limit in (10, 2**31, 2**64):
    for n in shared:
        if n > limit:
            break
    print(n, next(shared), next(other))

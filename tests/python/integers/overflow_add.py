def around(edge):
    print(edge - 1, edge, edge + 1, edge + edge)
    print(-edge - 1, -edge + 1, -edge - edge)

for bits in (31, 32, 53, 62, 63, 64):
    around(1 << bits)
    n = (1 << bits) - 2
    for _ in range(4):
        n += 1
    print(n, n - (1 << bits))

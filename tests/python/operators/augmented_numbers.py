def steps(x):
    x += 7; x *= 3; x -= 1
    print(x)
    x //= 2; x **= 2; x %= 1000
    print(x)
    x /= 8
    return x

for start in (1, -20, 2.5, 2**64, True):
    print(steps(start))

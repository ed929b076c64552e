total = 0
for _ in range(1000):
    total += 0.1
print(total, sum([0.1] * 10))
a, b, c = 1e16, -1e16, 1.0
print((a + b) + c, a + (b + c))

def residue(x):
    return x * 10.0 - 1.0, x / 10, x**2, x**0.5

print(residue(0.1), residue(3.0))

def product(a, b):
    return a * b

for a in (46341, 2147483648, 3037000499, 3037000500, 4294967296):
    print(product(a, a), product(a, -a))
print(product(-2**63, -1), product(-2**62, -1), product(2**64, 0))
n = 1
for i in range(1, 26):
    n *= i
    print(n)

def walk(start, stop, step):
    seen = []
    for i in range(start, stop, step):
        seen.append(i)
    return seen

for bits in (31, 62, 63, 64):
    print(walk(2**bits - 2, 2**bits + 1, 1))
    print(walk(-2**bits + 1, -2**bits - 2, -1))
print(walk(0, 2**63 - 1, 2**62 + 1))

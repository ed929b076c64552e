values = [0, -1, 0x5A, -256, 2**63, -2**70 + 3]
for a in values:
    print(~a, a.bit_length(), a.bit_count())
    for b in values[2:]:
        print(a & b, a | b, a ^ b)
flags = 0
flags |= 12
flags &= ~4
flags ^= 1
print(flags)

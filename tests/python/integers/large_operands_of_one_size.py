base = 3**200
for divisor in (base, 2**256, 2**256 - 1, 2**64 + 1, -base):
    row = []
    for factor in (0, 1, 7, 2**59 - 1, 2**70, -5):
        for offset in (-1, 0, 1, divisor // 2):
            quotient, remainder = (factor * divisor + offset) // divisor, (factor * divisor + offset) % divisor
            row.append((quotient, remainder % 997))
    print(row)
print(base * 0, 1 * base == base + 0 == base - 0 == 0 + base == base * 1, 0 - base == -base)

def arctan_of_inverse(x, one):
    power = total = one // x
    n, sign = 1, 1
    while power:
        power //= x * x
        n, sign = n + 2, -sign
        total += sign * (power // n)
    return total

one = 10**110
digits = str(16 * arctan_of_inverse(5, one) - 4 * arctan_of_inverse(239, one))
print(digits[0] + ".")
for i in range(1, 101, 25):
    print(digits[i:i + 25])

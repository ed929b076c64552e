def show(a, b, c):
    print(a + b * c, a - b - c, a / b / c, a // b * c)
    print(-a**b, a**-b, a << b + c, a % b * c)
    print(a | b & c, a ^ b | c, a & b == b, ~a + 1)
    print(not a == b, not a or b and c)
    print(a if b > c else b if a > c else c)

show(7, 2, 3)
show(-5, 3, 1)
show(2**40, 1, 4)

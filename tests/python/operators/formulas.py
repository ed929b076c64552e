"""Operators in a row give what each would by itself, whatever their operands turn out to be."""


def sums(a, b, c):
    d = a * b + c
    return d, d * d - a, (a + b) * (a + b + 1) // 2


def masks(a, b, c):
    return (a * 1103515245 + b) % 2147483648, (a << 14 ^ b << 13) & 0xFFFFFFFF, a * b * c >> 20


def word_sized(a, b, c):
    return (a * 16384 + b * 16384) % 1000, (a * 16384 - b * 16384) // 70000, -a * 8192 * -2 % 7 + c


def quotients(a, b, c):
    return (a * 4097 + 1) / 3, a * b * 31 + 0.5, 1.0 / (b - c) + a


def powers(a, b, c):
    return (a * a + 1.0) ** -1.5 * c, b**0.0 + 1.0**c, (b + c) ** 2


def unused(a, b, c):
    a * b / c
    return a


def handled(a, b, c):
    first = second = None
    try:
        first = a + b
        second = first * 2
        first = second / c
    except (ZeroDivisionError, TypeError):
        return first, second
    return first


LIMIT, INFINITY = 2**49, float("inf")
CASES = [
    (3, -4, 5),
    (2, 0, 0),
    (LIMIT - 1, LIMIT - 1, 1),
    (-LIMIT, LIMIT - 1, 2),
    (-LIMIT, -LIMIT, -1),
    (2**41 + 3, 2**15 + 1, 3),
    (LIMIT, True, 2),
    (1.5, -2.25, 0.5),
    (1.5, 0.0, -0.0),
    (2, 0.5, 3),
    (1e200, 1e200, 1e200),
    (INFINITY, 0.0, INFINITY - INFINITY),
    (1.0, None, 1.0),
    (1.0, 2.0, "c"),
]
for function in (sums, masks, word_sized, quotients, powers, unused, handled):
    for case in CASES:
        try:
            print(function(*case))
        except (ArithmeticError, TypeError) as error:
            print(type(error).__name__)

# The edges of small integers, of words and of floats, through each fast path.
import math

EDGE = 2**49
VALUES = [0, 1, -1, 2, -7, 63, 64, 8191, EDGE - 1, EDGE, -EDGE, -EDGE - 1, 2**32 + 1, 2**63, True]
VALUES += [0.0, -0.0, 2.5, -1e308, float(EDGE), math.inf, math.nan, None, "a"]
small = lambda n: n if not isinstance(n, int) or abs(n) < 100 else 3
BINARY = [
    lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a / b, lambda a, b: a // b, lambda a, b: a % b,
    lambda a, b: a * b if a != "a" != b else 0, lambda a, b: a << small(b), lambda a, b: a >> b,
    lambda a, b: a & b, lambda a, b: a | b, lambda a, b: a ^ b, lambda a, b: (a < b, a <= b, a > b, a >= b),
    lambda a, b: (a == b, a != b), lambda a, b: 1 if a < b else 2 if a == b else 3,
    lambda a, b: (min(a, b), max(a, b)), lambda a, b: [n for n, _ in zip(range(a, b), "abc")],
    lambda a, b: [n for n, _ in zip(range(a, 5, b), "abc")], lambda a, b: (a + 0.5) * b - 1,
]
UNARY = [
    lambda a: -a, lambda a: ~a, lambda a: abs(a), lambda a: a**2, lambda a: int(a), lambda a: float(a),
    lambda a: (a // 8, a % 8, a // 7, a % 7, a // -3, a % -3), lambda a: (a * 8191, a * -8192, a / 4, 1 / a),
    lambda a: (a + 1, a - 1, 1.5 * a, a >> 70, a << 14), lambda a: "yes" if a else "no", lambda a: not a,
    lambda a: math.sqrt(a), lambda a: math.sin(a), lambda a: chr(a % 200), lambda a: (a == 0, a < 2.5, a == "a"),
    lambda a: (isinstance(a, int), isinstance(a, float), isinstance(a, bool), isinstance(a, object)),
    lambda a: [10, 20][a], lambda a: "xyz"[a], lambda a: [n for n, _ in zip(range(a, -9, -3), "abc")],
]


def outcome(function, *args):
    try:
        return repr(function(*args))
    except (ArithmeticError, IndexError, TypeError, ValueError) as error:
        return type(error).__name__


for function in UNARY:
    print(*[outcome(function, a) for a in VALUES])
for function in BINARY:
    sums = []
    for a in VALUES:
        row = " ".join([outcome(function, a, b) for b in VALUES])
        sums.append(int.from_bytes(row.encode(), "big") % 9973)
    print(*sums)

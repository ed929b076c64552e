import sys


def squares(count: int) -> int:
    total = 0
    for n in range(count):
        total += n * n
    return total


print(squares(11), *sys.argv[1:])

for value in ([1], (1, 2, 3), "abc", iter([]), 5, None):
    try:
        a, b = value
    except (ValueError, TypeError) as e:
        print(repr(e))
try:
    a, b, *c = [1]
except ValueError as e:
    print(e)
source = iter(range(5))
try:
    a, b = source
except ValueError:
    print(list(source))

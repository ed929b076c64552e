try:
    [1, "a"].sort()
except TypeError as e:
    print(e)
items = [3, 0, 2]
try:
    items.sort(key=lambda n: 1 // n)
except ZeroDivisionError:
    print(items)
try:
    items.sort(key=lambda n: items.append(n) or n)
except ValueError as e:
    print(e)

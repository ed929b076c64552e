items = [10, 20, 30]
for i in (-3, 2, 3, -4, 1.0, 2**70):
    try:
        print(items[i])
    except (IndexError, TypeError) as e:
        print(repr(e))
try:
    items[3] = 0
except IndexError as e:
    print(e)

items = [1, 2, 3, 2, 4, 5]
print(items.pop(), items.pop(0), items.pop(-2))
items.remove(2)
del items[0]
print(items)
for action in (lambda: items.pop(3), lambda: items.remove(9), [].pop):
    try:
        action()
    except (IndexError, ValueError) as e:
        print(repr(e))
items.clear()
print(items)

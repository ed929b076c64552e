def without(part):
    items = list(range(8))
    del items[part]
    return items

print(without(slice(2, 5)))
print(without(slice(None, None, 3)))
print(without(slice(None, None, -2)))
print(without(slice(5, 2)))
print(without(slice(None)))

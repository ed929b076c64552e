def flatten(item):
    if isinstance(item, list):
        for child in item:
            yield from flatten(child)
    else:
        yield item

def subsets(items):
    if not items:
        yield []
        return
    for rest in subsets(items[1:]):
        yield rest
        yield items[:1] + rest

print(list(flatten([1, [2, [[3], []], 4], [[[5]]]])))
print(list(subsets([1, 2, 3])))

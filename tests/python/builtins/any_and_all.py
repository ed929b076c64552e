def watched(values):
    for v in values:
        print("check", v)
        yield v

print(any([]), all([]))
print(any(watched([0, 2, 3])))
print(all(watched([1, 0, 3])))
print(all("abc"), any(["", None]))
print(all(n % 2 for n in (1, 3)))

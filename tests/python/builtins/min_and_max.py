print(min(3, 1, 2), max([3, 1, 2]), max("a", "B"))
words = ["bb", "a", "cc", "d"]
print(min(words, key=len), max(words, key=len))
print(max([], default=None), min(iter([4]), default=0))
print(max(1, 1.0), max(1.0, 1), min(2**70, 1e30))
for action in (lambda: max([]), lambda: min(1), lambda: max(1, "a")):
    try:
        action()
    except (ValueError, TypeError) as e:
        print(repr(e))

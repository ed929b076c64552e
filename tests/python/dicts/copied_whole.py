# A small dictionary holds its own entries until it outgrows them, and a dense one is copied whole.
for size in (0, 1, 4, 5, 6, 8, 9, 17):
    for removed in ((), (0,), (size - 1,), (size // 2,)):
        original = {key: [key] for key in range(size)}
        for key in removed:
            original.pop(key, None)
        for copy in (original.copy(), dict(original), {**original}, original | {}):
            assert list(copy.items()) == list(original.items())
            copy.update({key: key for key in range(size - 1, size + 7)})
            assert all(key in copy for key in original) and size not in original
        print(size, list(copy))

small = {"a": [1], "b": [2]}
for key in "cdefgh":
    small[key] = small["a"] + small["b"]
print(small)
small = {"a": 1, "b": 2}
small.clear()
small["c"] = 3
print(small, "a" in small)

nan = float("nan")
keys = {(1, 2): "ints", (1, "a"): "text", (nan,): "nan", (): "empty", ((1,), 2): "nested"}
print([keys.get(it) for it in ((1.0, 2), (True, "ab"[:1]), (nan,), (), (tuple([1]), 2), (1,), (1, 2, 3))])

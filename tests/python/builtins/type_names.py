def gen():
    yield

values = [1, 2**70, 1.0, True, "", b"", None, [], (), {}, set(), range(1), slice(1)]
values += [gen, gen(), len, int, {}.keys(), zip(), NotImplemented, ...]
for value in values:
    print(type(value), type(value).__name__, callable(value))
for kind in (int, float, bool, str, bytes, list, tuple, dict, set):
    print(repr(kind()))
print(type(type), object)

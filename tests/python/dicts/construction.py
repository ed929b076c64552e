print(dict(), dict(a=1, b=2))
print(dict([(1, 2), "ab"], c=3))
print(dict(zip("xy", range(2))))
print(dict.fromkeys("aba"), dict.fromkeys([1], 0))
print({**{"a": 1, "b": 2}, "a": 3})
for source in ([(1, 2, 3)], [1]):
    try:
        dict(source)
    except (ValueError, TypeError) as e:
        print(e)

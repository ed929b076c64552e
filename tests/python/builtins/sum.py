print(sum([]), sum(range(101)), sum([1, 2], 10), sum([1], start=0.5))
print(sum([2**62] * 4), sum([1, 2.5, 2**53]))
print(sum([[1], [2, 3]], []), sum([(1,), (2,)], ()))
print(sum(x > 1 for x in (1, 2, 3)))
print(sum([1e100, 1.0, -1e100]))
for args in ((["a"],), (["a"], "")):
    try:
        sum(*args)
    except TypeError as e:
        print(e)

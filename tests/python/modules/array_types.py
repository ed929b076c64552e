from array import array

for code in "bBhHiIlLqQfd":
    a = array(code, [1, 100])
    print(a, a.typecode, a.itemsize)
print(array("f", [0.1])[0], array("d", [0.1])[0])
print(array("Q", [2**64 - 1])[0], array("q", [-2**63])[0])
print(array("H", [1, 258]).tobytes(), array("B", b"ab"))
for code, value in (("B", 256), ("B", -1), ("i", 2**31), ("i", 1.5)):
    try:
        array(code).append(value)
    except (OverflowError, TypeError) as e:
        print(type(e).__name__)

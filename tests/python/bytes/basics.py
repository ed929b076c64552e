b = b"ab\x00\xff"
print(b, len(b), b[0], b[-1], b[1:3], b[::-1])
print(list(b), 97 in b, b"ab" in b)
print(b + b"!", b"xy" * 2)
print(b"a" < b"b", b"a" == "a", {b"k": 1}[b"k"])
print(b"it's\n", rb"\n", str(b"x"))
try:
    b[0] = 1
except TypeError as e:
    print(e)

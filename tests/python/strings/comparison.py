pairs = [("a", "b"), ("a", "ab"), ("", "a"), ("Z", "a"), ("10", "9"), ("x", "x")]
for a, b in pairs:
    print(a < b, a <= b, a == b, a != b, a > b)
print(min("hello"), max("hello"))
print("1" == 1)
print("a\0b" < "a\0c")
try:
    "1" < 1
except TypeError as e:
    print(e)

for s in ("", "a", "ab", "héé", "too long"):
    print([s.ljust(5), s.rjust(5, "."), s.center(5, "*"), s.center(6, "*")])
for s in ("42", "-42", "+4", ""):
    print(s.zfill(5))
print("a\tbc\td".expandtabs(4))
print("-" * 10, repr("x" * -1), 2 * "ab")
try:
    "a".center(5, "ab")
except TypeError as e:
    print(e)

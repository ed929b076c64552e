def rotate(c, by):
    if not c.isalpha():
        return c
    base = ord("a" if c.islower() else "A")
    return chr((ord(c) - base + by) % 26 + base)

print("".join(rotate(c, -3) for c in "Hello, abc!"))
print(ord(b"a"), ord("😀"), repr(chr(0)), chr(233))
try:
    ord("ab")
except TypeError as e:
    print(e)

s = "lapidary"
print(s[0], s[-1], s[-8], len(s))
print(s[2:5], s[:3], s[-3:], s[::2], s[::-1])
print(repr(s[5:2]), repr(s[100:]), s[-100:100])
print(s[6:1:-2])
for i in (8, -9, "0"):
    try:
        s[i]
    except (IndexError, TypeError) as e:
        print(repr(e))

s = set()
for n in (1, 2, 2, 3):
    s.add(n)
s.discard(9)
s.discard(1)
s.remove(2)
print(len(s), 3 in s, s.pop(), s)
for action in (s.pop, lambda: s.remove(5), lambda: s.add([])):
    try:
        action()
    except (KeyError, TypeError) as e:
        print(repr(e))

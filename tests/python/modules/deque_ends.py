from collections import deque

d = deque("bc")
d.appendleft("a")
d.append("d")
d.extendleft([1, 2])
d.extend([3])
print(d, d[0], d[-1], len(d), "c" in d)
print(d.pop(), d.popleft(), list(reversed(d)))
d.clear()
try:
    d.popleft()
except IndexError as e:
    print(e)

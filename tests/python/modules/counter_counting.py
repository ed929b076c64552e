from collections import Counter

c = Counter("mississippi")
print(c, list(c))
print(c["s"], c["z"], "z" in c, c.total())
print(c.most_common(2), c.most_common()[-1])
c.update("mm")
c.subtract({"s": 5})
c["new"] += 1
print(c, "".join(c.elements()))

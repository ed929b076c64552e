from collections import OrderedDict

d = OrderedDict(a=1, b=2, c=3)
d.move_to_end("a")
print(d)
d.move_to_end("c", last=False)
print(list(d), d.popitem(last=False), d.popitem())
d["z"] = 0
print(d == OrderedDict(z=0, b=2))
print(d == {"z": 0, "b": 2})

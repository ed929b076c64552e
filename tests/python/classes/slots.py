class Point:
    __slots__ = ("x", "y")

p = Point()
p.x = 1
print(p.x, hasattr(p, "y"), hasattr(p, "__dict__"))
try:
    p.z = 3
except AttributeError as e:
    print(e)
del p.x
try:
    p.x
except AttributeError as e:
    print(e)

from collections import namedtuple

Point = namedtuple("Point", "x y")
Job = namedtuple("Job", ["name", "priority"], defaults=[5])
p = Point(1, y=2)
x, y = p
print(p, p.x, p[1], x + y, p == (1, 2), Job("wash"))
print(p._replace(x=9), p._asdict(), Point._fields, Point._make("ab"))
try:
    p.x = 0
except AttributeError:
    print("read-only")

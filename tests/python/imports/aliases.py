import _shapes as geometry, math as m
from _shapes import (
    square as sq,
    Circle,
)

PI = "mine"
print(sq is geometry.square, sq(m.floor(2.5)))
print(Circle().area(1), PI)
try:
    _shapes
except NameError as e:
    print(e)

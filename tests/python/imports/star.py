from _shapes import *
from _noisy import *
from math import *

print(square(4), Circle.__name__, value, sqrt(16), pow(2, 3))
for read in (lambda: PI, lambda: _hidden):
    try:
        read()
    except NameError as e:
        print(e)

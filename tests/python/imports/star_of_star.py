import _common
from _common import *

accumulate = nlargest = Any = "mine"
from functools import *
from random import *

print(pow(2, 3), sqrt(4), Counter("aab"), _common.tau, reduce(max, [1, 2]))
seed(1)
print(randint(1, 6), accumulate, nlargest, Any)

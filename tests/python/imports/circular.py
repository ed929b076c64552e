import _even
import _odd

for n in range(4):
    print(n, _even.is_even(n), _odd.is_odd(n))
print(_even._odd is _odd)
print(_odd._even is _even)

from _odd import is_odd
print(is_odd(101))

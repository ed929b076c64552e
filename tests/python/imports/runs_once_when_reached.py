def load():
    import _noisy
    return _noisy

print("before")
first = load()
print("between")
import _noisy
from _noisy import value
print(first is load() is _noisy, value)

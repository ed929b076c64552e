import _state
from _state import count, bump

bump()
bump()
print(count, _state.count)
_state.count = 100
print(bump(), count)
_state.extra = "added"
print(_state.extra)

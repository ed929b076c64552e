import math

class Thing:
    pass

for owner in (None, 1, "s", [], {}, Thing(), Thing, math):
    try:
        owner.missing
    except AttributeError as e:
        print(e)
try:
    [].label = 1
except AttributeError as e:
    print(e)

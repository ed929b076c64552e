class Left:
    def __add__(self, other):
        print("Left declines")
        return NotImplemented

class Right:
    def __radd__(self, other):
        return "Right accepts"

print(Left() + Right(), [1] + Right(), "s" + Right())
for a, b in ((Left(), 1), (Right(), Right())):
    try:
        a + b
    except TypeError as e:
        print(e)

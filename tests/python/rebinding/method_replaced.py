class Unit:
    def value(self):
        return 1

def run(unit):
    total = 0
    for i in range(200):
        total += unit.value()
        if i == 149:
            Unit.value = lambda self: 1000
    return total

unit = Unit()
early = unit.value
print(run(unit), early(), unit.value())

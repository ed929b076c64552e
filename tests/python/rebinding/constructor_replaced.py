class Point:
    def __init__(self, x):
        self.x = x

def total():
    return sum(Point(i).x for i in range(50))

def doubled(self, x):
    self.extra = None
    self.x = x * 2

print(total())
Point.__init__ = doubled
print(total())

class Point:
    x = 0.5
    def __init__(self, x): pass

print(total())

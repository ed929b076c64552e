class Base:
    area = property(lambda self: 4)

class Doubled(Base):
    @property
    def area(self):
        return super().area * 2

d = Doubled()
print(d.area, type(Base.area).__name__)
try:
    d.area = 1
except AttributeError as e:
    print(e)

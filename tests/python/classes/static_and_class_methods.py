class Shape:
    sides = 0
    @classmethod
    def make(cls, *args):
        return cls.__name__, cls.sides, args
    @staticmethod
    def twice(x):
        return 2 * x

class Square(Shape):
    sides = 4
    @classmethod
    def make(cls):
        return super().make("via super")

print(Shape.make(1), Square.make(), Square().make())
print(Shape.twice(2), Square().twice(3))

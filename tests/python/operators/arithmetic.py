class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y
    def __add__(self, o): return Vector(self.x + o.x, self.y + o.y)
    def __sub__(self, o): return self + -o
    def __mul__(self, k): return Vector(self.x * k, self.y * k)
    def __truediv__(self, k): return self * (1 / k)
    def __matmul__(self, o): return self.x * o.x + self.y * o.y
    def __neg__(self): return self * -1
    def __abs__(self): return (self @ self) ** 0.5
    def __repr__(self): return f"Vector({self.x}, {self.y})"
    __rmul__ = __mul__

a, b = Vector(3, 4), Vector(1, 2)
print(a + b, a - b, 2 * a, a / 2, a @ b, abs(a))

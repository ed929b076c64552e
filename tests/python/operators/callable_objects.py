class Polynomial:
    def __init__(self, *coefficients):
        self.coefficients = coefficients
    def __call__(self, x, shift=0):
        total = 0
        for c in self.coefficients:
            total = total * x + c
        return total + shift

p = Polynomial(1, -4, 0)
print(p(5), p(1, shift=10), list(map(p, range(3))), min(range(5), key=p))

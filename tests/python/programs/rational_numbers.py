from math import gcd

class Ratio:
    def __init__(self, top, bottom=1):
        common = gcd(top, bottom)
        self.top, self.bottom = top // common, bottom // common
    def __add__(self, other):
        if isinstance(other, int):
            other = Ratio(other)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)
    __radd__ = __add__
    def __float__(self):
        return self.top / self.bottom
    def __str__(self):
        return f"{self.top}/{self.bottom}"

for n in (3, 20, 60):
    harmonic = sum(Ratio(1, k) for k in range(1, n + 1))
    print(harmonic, float(harmonic))

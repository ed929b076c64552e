class Mutable:
    total = 0
    def __iadd__(self, n):
        self.total += n
        return self
    def __sub__(self, n):
        return "fell back on sub"

a = b = Mutable()
a += 5
print(a is b, b.total)
a -= 1
print(a, b.total)

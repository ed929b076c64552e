class Countdown:
    def __init__(self, n):
        self.n = n
    def __iter__(self):
        return self
    def __next__(self):
        if self.n == 0:
            raise StopIteration
        self.n -= 1
        return self.n

c = Countdown(5)
print(3 in c, list(c), list(c))
a, b = Countdown(2)
print(a, b, sum(Countdown(4)), *Countdown(2))

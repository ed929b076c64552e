class Counter:
    total = 0
    shared = []
    def bump(self):
        self.total += 1
        self.shared.append(self.total)

a, b = Counter(), Counter()
a.bump()
Counter.total = 10
print(a.total, b.total, b.shared)
del a.total
print(a.total)

class Base:
    def cost(self):
        return 1

class Child(Base):
    def cost(self):
        return super().cost() + 1

child, total = Child(), 0
for i in range(100):
    if i == 80:
        Base.cost = lambda self: 0.25
    total += child.cost()
print(total)

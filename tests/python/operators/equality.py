class Money:
    def __init__(self, cents):
        self.cents = cents
    def __eq__(self, other):
        if not isinstance(other, Money):
            return NotImplemented
        return self.cents == other.cents

print(Money(1) == Money(1), Money(1) != Money(1), Money(1) == 1, 1 != Money(1))
print(Money(2) in [Money(1), Money(2)], [Money(1)] == [Money(1)])
try:
    {Money(1)}
except TypeError as e:
    print(e)

class Account:
    """Holds money."""
    def __init__(self, owner, balance=0):
        self.owner = owner
        self.balance = balance
    def deposit(self, amount):
        self.balance += amount
        return self

a, b = Account("al"), Account(balance=5, owner="bo")
print(a.deposit(3).deposit(4).balance, b.balance)
print(Account, Account.__name__, Account.__doc__)
print(type(a) is Account, a.__class__("cy").owner, a == b, a == a)

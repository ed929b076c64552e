"""Accounts with mixins, operator methods and exceptions."""

import random, heapq
from functools import total_ordering

class BankError(Exception): pass
class InsufficientFunds(BankError):
    def __init__(self, account, amount):
        super().__init__(f"{account.owner} lacks {amount}")
        self.account = account
@total_ordering
class Money:
    __slots__ = ("cents",)
    def __init__(self, cents=0): self.cents = int(cents)
    def __add__(self, o): return Money(self.cents + o.cents) if isinstance(o, Money) else NotImplemented
    def __radd__(self, o): return self if o == 0 else NotImplemented
    def __sub__(self, o): return Money(self.cents - o.cents)
    def __mul__(self, k): return Money(round(self.cents * k))
    def __eq__(self, o): return isinstance(o, Money) and self.cents == o.cents
    def __lt__(self, o): return self.cents < o.cents
    def __hash__(self): return hash(self.cents)
    def __str__(self): return "${:,}.{:02}".format(*divmod(self.cents, 100))
    def __format__(self, spec): return format(str(self), spec)
class Audited:
    def __init__(self, *a, **k):
        self.log = []
        super().__init__(*a, **k)
    def withdraw(self, m):
        super().withdraw(m)
        self.log.append({"op": "withdraw", "amount": m, "left": self.balance})
class Account:
    count = 0
    def __init__(self, owner, balance=None):
        Account.count += 1
        self.id, self.owner, self._balance = Account.count, owner, balance or Money()
    @property
    def balance(self): return self._balance
    @balance.setter
    def balance(self, v):
        if not isinstance(v, Money): raise TypeError(v)
        self._balance = v
    def deposit(self, m): self.balance += m
    def withdraw(self, m):
        if m > self.balance: raise InsufficientFunds(self, m)
        self.balance -= m
    @classmethod
    def parse(cls, s):
        name, amount = s.split(":")
        return cls(name.strip().title(), balance=Money(float(amount) * 100))
class Savings(Audited, Account):
    RATE = 0.001
    def interest(self): self.deposit(self.balance * self.RATE)
class Transaction:
    def __init__(self, *accounts): self.accounts = accounts
    def __enter__(self):
        self.saved = [a.balance for a in self.accounts]; return self
    def __exit__(self, t, e, tb):
        if e is not None:
            for a, b in zip(self.accounts, self.saved): a.balance = b
            failures[t.__name__] = failures.get(t.__name__, 0) + 1
        return t is not None and issubclass(t, BankError)
failures = {}
random.seed(9)
accounts = [random.choice([Account, Savings]).parse(f" user {i} : {random.uniform(10, 900):.2f}") for i in range(300)]
def customer(a):
    while True:
        b, m = random.choice(accounts), Money(random.randrange(100, 30000))
        with Transaction(a, b):
            b.deposit(m); a.withdraw(m)
        if hasattr(a, "interest"): a.interest()
        yield random.expovariate(1.0)
queue = [(0.0, a.id, customer(a)) for a in accounts]
while queue[0][0] < 300:
    t, i, g = heapq.heappop(queue)
    heapq.heappush(queue, (t + next(g), i, g))
for a in sorted(accounts, key=lambda a: a.balance, reverse=True)[:5]:
    print(f"{a.id:03d} {a.owner:.<14}{a.balance:>14} {type(a).__name__:^9} {len(getattr(a, 'log', ()))}")
print(sum(a.balance for a in accounts), failures)

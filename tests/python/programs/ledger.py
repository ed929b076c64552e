class Overdrawn(Exception):
    pass

class Ledger:
    def __init__(self, **balances):
        self.balances = balances
    def __enter__(self):
        self.saved = dict(self.balances)
        return self
    def __exit__(self, kind, error, traceback):
        if kind is not None:
            self.balances = self.saved
            print("rolled back:", repr(error))
        return True
    def move(self, source, target, amount):
        self.balances[target] += amount
        self.balances[source] -= amount
        if self.balances[source] < 0:
            raise Overdrawn(source, self.balances[source])

ledger = Ledger(al=50, bo=10)
for batch in ([("al", "bo", 20)], [("bo", "al", 5), ("al", "bo", 99)], [("cy", "al", 1)]):
    with ledger:
        for transfer in batch:
            ledger.move(*transfer)
    print(ledger.balances)

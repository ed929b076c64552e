import _store

print(_store.NAME, _store.price("tea"))
print(_store.prices.TABLE)
print(hasattr(_store, "till"))

import _store.till.receipt

print(hasattr(_store, "till"))
print(_store.till.receipt.total("tea", "jam"))

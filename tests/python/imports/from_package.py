from _store.till import receipt
from _store.prices import TABLE
import _store.prices as prices

print(receipt.__name__)
print(receipt.total("jam"))
TABLE["jam"] = 6
print(receipt.total("jam"))
print(prices.TABLE is TABLE)
print(receipt.price is prices.price)

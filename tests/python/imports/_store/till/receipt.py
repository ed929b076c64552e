from .. import NAME
from ..prices import price

def total(*items):
    return f"{NAME}: {sum(map(price, items))}"

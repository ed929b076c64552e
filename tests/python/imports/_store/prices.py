print("loading", __name__)
TABLE = {"tea": 3, "jam": 5}

def price(item):
    return TABLE[item]

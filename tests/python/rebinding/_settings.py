RATE = 1

def fee():
    return RATE

def charge(n):
    return n * fee()

def collect(x, into=[]):
    into.append(x)
    return into

base = 1
def offset(x, by=base):
    return x + by

base = 100
print(collect(1), collect(2), collect(3, []))
print(offset(1), offset(1, 2), offset(by=5, x=0))

class Record:
    kind = "record"
    def __init__(self, **fields):
        self.__dict__.update(fields)

r = Record(b=1, a=2)
r.c = 3
del r.b
r.__dict__["d"] = 4
print(r.a, r.d, vars(r))
print("kind" in r.__dict__)

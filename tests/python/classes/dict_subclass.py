class Squares(dict):
    def __missing__(self, key):
        self[key] = key * key
        return self[key]
    def __setitem__(self, key, value):
        print("store", key)
        super().__setitem__(key, value)

d = Squares(a=1)
print(d[3], d[3], d.get(4), 4 in d)
d.update(b=2)
print(d, type(d.copy()))

class Positive:
    def __set_name__(self, owner, name):
        self.key = "_" + name
    def __get__(self, obj, owner=None):
        return "on class" if obj is None else getattr(obj, self.key)
    def __set__(self, obj, value):
        setattr(obj, self.key, abs(value))

class Lazy:
    def __get__(self, obj, owner=None):
        print("computing")
        obj.total = obj.price * 2
        return obj.total

class Order:
    price = Positive()
    total = Lazy()

o = Order()
o.price = -4
print(o.price, o.total, o.total, Order.price)

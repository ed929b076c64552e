class Single:
    instance = None
    def __new__(cls, n):
        if n < 0:
            return "not an instance"
        if cls.instance is None:
            cls.instance = super().__new__(cls)
        return cls.instance
    def __init__(self, n):
        print("init", n)
        self.n = n

a, b = Single(1), Single(2)
print(a is b, a.n, Single(-1))
